/* The proleptic Gregorian calendar. Months and days count from 1; day number 0 is 1970-01-01. */
#pragma once

#include <stdint.h>

enum {
    SECONDS_PER_DAY = 86400
};

typedef struct {
    int64_t year;
    int month;
    int day;
} Date;

int calendar_days_in_month(int64_t year, int month);
/* A month or day outside its range carries over. */
int64_t calendar_day_number(int64_t year, int64_t month, int64_t day);
Date calendar_date(int64_t day_number);
/* Sunday is 0. */
int calendar_weekday(int64_t day_number);

/* Division that rounds down, and its remainder, for a positive divisor. */
int64_t calendar_divide(int64_t number, int64_t divisor);
int64_t calendar_remainder(int64_t number, int64_t divisor);
