"""What a column's name says of it: that it names a person, a thing, a category or a time."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

# A `unit` is a thing that is measured again and again. A `visit` is one occasion of measuring.
Sort = Literal["person", "unit", "visit", "other", "category", "time"]

# Singular, since a plural such as `patients` holds counts. Accents are taken off.
_PEOPLE = """
    patient subject subj sbj participant volunteer respondent individual indiv speaker spk talker
    writer signer author actor artist singer user customer cust client student pupil donor driver
    player athlete borrower applicant subscriber buyer seller
    proband probandin patientin teilnehmer versuchsperson kunde kunden benutzer nutzer sprecher
    patienten probanden personen sujet personne individu utilisateur locuteur eleve
    paciente sujeto sujeito participante persona pessoa individuo cliente usuario alumno aluno
    hablante paziente soggetto partecipante utente deelnemer proefpersoon klant gebruiker pacjent
    pacjenta uczestnik klient pacient hasta katilimci musteri denek potilas pasient pasien
    пациент пациента испытуемыи участник клиент клиента пользователь 患者 病人 受试者 被试 被験者
    用户 客户 顧客 환자
"""
# Alone, these also head counts and measurements: a `household` of 4, `PT` in seconds, `usr` in %.
_PEOPLE_OR_AMOUNTS = """
    pat pt sub ppt usr vp person member employee worker visitor child infant baby mother father
    family household twin animal tier mouse rat dog cat cow pig sheep horse monkey bird fish chick
"""
# They see many subjects, and so give way to them.
_STAFF = "doctor physician teacher rater annotator observer listener reviewer"
# These take words as values only where they name someone. `animal` may hold cat, dog and cow.
_ALWAYS_NAMED = """
    patient participant volunteer respondent speaker talker writer signer proband teilnehmer
    sprecher locuteur paciente participante hablante paziente partecipante deelnemer
"""
_UNITS = """
    device machine engine sensor unit specimen sample plant tree leaf plot vehicle car battery cell
    turbine motor bearing well wafer slide lesion tumor tumour eye case account molecule compound
    image video recording document song track record serial maschine gerat probe muestra echantillon
"""
_VISITS = "session visit trial encounter admission run batch take sitzung sesion visita"
_CATEGORIES = """
    type typ tipo kind category cat categoria categorie kategorie class subclass status level grade
    rank tier segment zip zipcode postal postcode post plz area region zone district county city
    state province country nation language currency gender sex race ethnicity marital education
    occupation job role department dept industry sector channel source method mode reason
    disposition diagnosis icd drug treatment condition arm dose color colour size brand model plan
    genre species breed variety weather season payment option version priority severity label
    target activity gesture emotion error result outcome age count total score rating amount price
    n neighborhood neighbourhood borough municipality territory make manufacturer
"""
# For each, how many values a clock or a calendar gives it before they come round again.
_CYCLES = {
    "year yr jahr annee ano anno jaar rok год 年": 0,
    "quarter quartal trimestre": 4,
    "month mnth monat mois mes mese maand месяц 月": 12,
    "week woche semaine semana settimana неделя": 53,
    "day doy tag jour dia giorno dag день 日": 31,
    "hour hr stunde heure hora ora uur час": 24,
    "minute second sec": 60,
    "date datum fecha data дата 日期 日付 datetime timestamp stamp ts epoch unixtime yyyymm "
    "yearmonth yearweek time t zeit temps tiempo tempo tijd время 时间 step timestep tick period "
    "cycle frame millis": 0,
}
CALENDAR = ("year", "quarter", "month", "week", "day", "hour", "minute")
_ID_WORDS = "id ids uuid guid uid identifier identifiant kennung key hash ид"
_NUMBER_WORDS = (
    "no nr nbr nro num nb number nummer numero code codigo codice cod kod name nom nombre ref"
)
_NUMBER_WORDS += " idx index номер код 编号 番号"
_ID_ALONE = "id uuid guid uid identifier ptid mrn usubjid subjid ssn email"
_PERHAPS_IDS = "pid sid rid eid"  # `PID` is also the party that someone identifies with
_FILLERS = "de del do da di du of the anon anonymous anonymised anonymized hashed unique"
_TIME_FILLERS = "s ms secs seconds utc unix since start elapsed study trading obs sim key"
_HINTS_OF_TIME = "at created updated recorded elapsed trial round iteration seq sequence"
_BIRTH = re.compile(r"(?i)birth|born|dob|geburt|naissance|nacimiento|nascita")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PEOPLE, ALWAYS_NAMED, CATEGORIES = (
    _set(f"{_PEOPLE} {_PEOPLE_OR_AMOUNTS} {_STAFF}"),
    _set(_ALWAYS_NAMED),
    _set(_CATEGORIES),
)
STAFF = _set(_STAFF)
_MAY_BE_AMOUNTS = STAFF | _set(_PEOPLE_OR_AMOUNTS)
_TIMES = {word: cycle for words, cycle in _CYCLES.items() for word in words.split()}
_NOUNS: dict[str, Sort] = {
    **dict.fromkeys(PEOPLE, "person"),
    **dict.fromkeys(_UNITS.split(), "unit"),
    **dict.fromkeys(_VISITS.split(), "visit"),
    **dict.fromkeys(_TIMES, "time"),
    **dict.fromkeys(CATEGORIES, "category"),
}
# What the answer calls new ones. All others are "subjects".
ENGLISH_PLURALS = {
    noun: f"{noun}s"
    for noun in _set(
        "patient participant volunteer respondent speaker writer author user customer client "
        "member employee student donor driver player household animal device machine engine sensor "
        "unit specimen sample plant vehicle account session visit store site hospital product"
    )
}
_IDS, _MARKERS = _set(_ID_WORDS), _set(f"{_ID_WORDS} {_NUMBER_WORDS}")
_ALONE, _SKIPPED, _SKIPPED_IN_TIME = _set(_ID_ALONE), _set(_FILLERS), _set(_TIME_FILLERS)


@dataclass(frozen=True)
class Meaning:
    sort: Sort
    noun: str = ""  # the word that gave the sort
    says_id: bool = False  # as `patient_id` and `store_id` do
    says_which: bool = False  # as those do, and also `patient_no` and `store_name`
    may_be_amount: bool = False  # as `household` and `num_patient` may


def meaning_of(name: str) -> Meaning:
    words = [word for word in words_of(name) if word not in _SKIPPED]
    if len(words) == 1 and words[0] in _ALONE:
        return Meaning("unit", "", says_id=True, says_which=True)
    if len(words) == 1 and words[0] in _set(_PERHAPS_IDS):
        return Meaning("unit", "", says_which=True)
    says_id, says_which = bool(_IDS & {*words}), bool(_MARKERS & {*words})
    nouns = [word for word in words if word not in _MARKERS and not word.isdecimal()]
    if not nouns:
        return Meaning("other", "", says_id, says_which)
    is_count = "of" in words_of(name) or words[0] in ("num", "nb")
    if is_count and len(words_of(name)) == 2 and nouns[0] in PEOPLE:  # in French, which one
        return Meaning("person", nouns[0], may_be_amount=True)
    if is_count or any(_NOUNS.get(noun) == "category" for noun in (nouns[0], nouns[-1])):
        # In `state_patient_id` the last noun decides, and in `patient_type_id` too.
        is_someone = says_id and _NOUNS.get(nouns[-1]) == "person"
        return Meaning("person" if is_someone else "category", nouns[-1], says_id, says_which)
    if len(nouns) > 1 and not says_which:  # such as `days_per_patient`
        return Meaning("time" if time_word(name) else "other")
    may_be_amount = not says_which and nouns[-1] in _MAY_BE_AMOUNTS
    return Meaning(_NOUNS.get(nouns[-1], "other"), nouns[-1], says_id, says_which, may_be_amount)


def words_of(name: str) -> list[str]:
    """`PatientID`, `patientid` and `Patient #` each give `patient` and a marker."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", name)
    plain = unicodedata.normalize("NFKD", re.sub("#|№|[nN][°º]", " no ", spaced).casefold())
    plain = unicodedata.normalize("NFC", "".join(c for c in plain if not unicodedata.combining(c)))
    return [part for word in re.findall(r"[^\W\d_]+|\d+", plain) for part in _parts(word)]


def _parts(word: str) -> list[str]:
    if word not in _NOUNS and word not in _ALONE:
        for cut in range(2, len(word) - 1):
            first, second = word[:cut], word[cut:]
            if (first in _NOUNS and second in _MARKERS) or (first == "id" and second in PEOPLE):
                return [first, second]
    return [word]


def time_word(name: str) -> str | None:
    """Of a name that is a time and no more, as `Day`, `week_no` and `time (s)` are."""
    words = [w for w in words_of(name) if w not in _MARKERS and w not in _SKIPPED_IN_TIME]
    if words and all(word in _TIMES for word in words):
        return words[0] if len(words) == 1 else "time"
    is_stamp = bool(words) and words[-1] in ("date", "timestamp", "datetime")
    return words[-1] if is_stamp else None


def hints_at_time(name: str) -> bool:
    """As `days_since_start` and `created_at` do. Their values must then leave no doubt."""
    known = _TIMES.keys() | _set(_HINTS_OF_TIME)
    return any(word in known or word.removesuffix("s") in known for word in words_of(name))


def calendar_part(name: str) -> str | None:
    """`year`, `month`, `day` and so on, in whatever language the column has it."""
    word = time_word(name)
    return next((words.split()[0] for words in _CYCLES if word in words.split()), None)


def in_calendar_order(names: list[str]) -> dict[str, str]:
    """The first column for each part of a calendar, from the year down."""
    parts = {calendar_part(name): name for name in reversed(names)}
    return {part: parts[part] for part in CALENDAR if part in parts}


def cycle_of(word: str) -> int:
    return _TIMES[word]


def is_of_birth(name: str) -> bool:
    """Such a date is an age, and says nothing of when a row was seen."""
    return _BIRTH.search(name) is not None
