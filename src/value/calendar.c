#include "keelson/value/calendar.h"

enum {
    DAYS_IN_400_YEARS = 146097,
    DAYS_FROM_YEAR_1_TO_1970 = 719162,
    THURSDAY = 4,
};

int64_t calendar_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

int64_t calendar_remainder(int64_t number, int64_t divisor)
{
    return number % divisor + (number % divisor < 0 ? divisor : 0);
}

int calendar_days_in_month(int64_t year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

int64_t calendar_day_number(int64_t year, int64_t month, int64_t day)
{
    year += calendar_divide(month - 1, 12);
    int64_t past = year - 1;
    int64_t days = past * 365 + calendar_divide(past, 4) - calendar_divide(past, 100) +
                   calendar_divide(past, 400);
    for (int earlier = 1; earlier <= calendar_remainder(month - 1, 12); earlier++)
        days += calendar_days_in_month(year, earlier);
    return days + day - 1 - DAYS_FROM_YEAR_1_TO_1970;
}

Date calendar_date(int64_t day_number)
{
    Date date = {1971 + calendar_divide(day_number * 400, DAYS_IN_400_YEARS), 1, 1};
    while (calendar_day_number(date.year, 1, 1) > day_number)
        date.year--;
    date.day += (int)(day_number - calendar_day_number(date.year, 1, 1));
    while (date.day > calendar_days_in_month(date.year, date.month))
        date.day -= calendar_days_in_month(date.year, date.month++);
    return date;
}

int calendar_weekday(int64_t day_number)
{
    return (int)calendar_remainder(day_number + THURSDAY, 7);
}
