/* The proleptic Gregorian calendar. Months count from 1. */
#pragma once

int calendar_days_in_month(int year, int month);
