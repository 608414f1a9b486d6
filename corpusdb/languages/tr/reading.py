"""Turkish dates and column names, and the Rumi calendar of the late Ottoman state."""

from calendar import monthrange
from datetime import date, timedelta

from corpusdb.languages.reading import Conventions, DateParts, HistoricalCalendar

_YEAR_OFFSET = 584
# From 1 Mart 1333 (1917) days are Gregorian; the next year was the first to start in January.
_REFORM_YEAR = 1333


def convert_rumi_to_gregorian(parts: DateParts) -> DateParts:
    """Convert the Rumi date `parts`; raise ValueError if the day is out of range."""
    year = parts[0] + _YEAR_OFFSET
    if len(parts) == 1 or parts[0] >= _REFORM_YEAR:
        return (year, *parts[1:])
    month = parts[1]
    # Before the reform, days were Julian and January and February ended the year.
    century = year // 100
    if month <= 2:
        year += 1
    if len(parts) == 2:
        return year, month
    julian_leap_day = month == 2 and year % 4 == 0
    if not 1 <= parts[2] <= (29 if julian_leap_day else monthrange(year, month)[1]):
        raise ValueError("day is out of range for month")
    julian_offset_days = century - century // 4 - 2
    day = date(year, month, 1) + timedelta(parts[2] - 1 + julian_offset_days)
    return day.year, day.month, day.day


CONVENTIONS = Conventions(
    locales="tr",
    extra_months=(  # Ottoman and early Republican
        (1, "kânunusani kânunisani kânunsani ikincikânun sonkânun"),
        (10, "teşrinievvel teşrinevvel birinciteşrin ilkteşrin"),
        (11, "teşrinisani teşrinsani ikinciteşrin sonteşrin"),
        (12, "kânunuevvel kânunievvel kânunevvel birincikânun ilkkânun"),
    ),
    ignored_date_words="pazartesi salı çarşamba perşembe cuma cumartesi pazar pzt sal çar per "
    "cum cmt paz günü yılı senesi saat",
    text_columns="metin tam_metin içerik yazı konuşma cümle",
    date_columns="tarih yıl sene yayın_tarihi yayım_tarihi yayın_yılı yayım_yılı basım_yılı",
    title_columns="başlık",
    file_columns="dosya dosya_adı",
    code_page="cp1254",
    historical_calendar=HistoricalCalendar("rumi", range(1200, 1346), convert_rumi_to_gregorian),
)
