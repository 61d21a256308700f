"""Ids of people and things become groups, and columns that only look like them do not."""

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError
from tests.data.dependent import (
    N_PEOPLE,
    TAKE,
    UUIDS,
    WHO,
    N,
    features,
    independent,
    loaded,
    of_people,
    shuffled,
)

RNG = np.random.default_rng(0)


def written(pattern):
    return [pattern.format(who=who + 1, take=take + 1) for who, take in zip(WHO, TAKE, strict=True)]


def assert_by_person(dataset):
    assert dataset.n_groups == N_PEOPLE
    assert "dataset.group=none" in dataset.tested_on
    assert all(name.startswith("x") for name in features(dataset))


@pytest.mark.parametrize(
    "name",
    [
        *("patient", "PatientID", "patientid", "Patient No.", "PATIENT_NBR", "pat_id", "subject#"),
        *("Subj", "id", "ID", "pid", "USUBJID", "participant_code", "id_paciente", "Patienten-Nr"),
        *("sujet", "Versuchsperson", "Probandennummer", "N° patient", "пациент", "患者编号"),
        *("userId", "customer_number", "device_id", "store_id", "widget_id", "mouse", "MRN"),
        *("study_participant_id", "household", "engine_no", "session_id", "Subject ID (anon)"),
    ],
)
def test_a_name_is_enough_whatever_the_rows_do(as_file, name):
    assert_by_person(loaded(as_file(shuffled(independent().assign(**{name: WHO + 100})))))


@pytest.mark.parametrize(
    "values",
    [
        *map(written, ("S{who:02}", "P-{who:03}", "subj_{who}", "KX{who:04}", "07-{who:04}")),
        [UUIDS[k] for k in WHO],
        [UUIDS[k][:8] for k in WHO],
        written("u{who}@example.org"),
        WHO * 7 + 1000,
    ],
    ids=lambda values: str(values[0]),
)
@pytest.mark.parametrize("is_number", [False, True])
def test_a_shape_is_enough_where_the_rows_are_alike(as_file, values, is_number):
    assert_by_person(loaded(as_file(shuffled(of_people(0, is_number).assign(who=values)))))


@pytest.mark.parametrize(
    "pattern",
    [
        *("phon_R01_S{who:02}_{take}", "img/{who}/{take}.png", "P{who:02}T{take}.wav"),
        *(
            "take{take}_spk{who}.wav",
            "{who:03}-{take}",
            "C:\\scans\\2021\\mouse {who} ({take}).tif",
        ),
    ],
)
@pytest.mark.parametrize("name", ["file", "sample_id", "recording", ""])
def test_the_stem_of_a_name_is_the_subject(as_file, pattern, name):
    frame = of_people()
    frame.insert(0, name, written(pattern))
    assert_by_person(loaded(as_file(shuffled(frame))))


@pytest.mark.parametrize("name", ["file", "recording_id"])
def test_windows_of_recordings_are_grouped_by_whose_they_are(name):
    frame = of_people().assign(**{name: written("S{who}_take{take}.wav")})
    windows = pd.concat([frame.assign(x0=frame.x0 + k / 100) for k in range(3)])
    assert_by_person(loaded(windows))


def test_a_stem_whose_rows_are_not_alike_is_no_subject():
    assert not loaded(independent().assign(file=written("S{who}_{take}.wav"))).tested_on


def test_a_stem_that_is_the_class_is_no_subject():
    label = WHO % 8
    frame = independent().assign(y=label, file=[f"kind{k}_{n}.png" for n, k in enumerate(label)])
    assert not loaded(frame.assign(x0=frame.x0 + label, x1=frame.x1 - label)).tested_on


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("zip", 10_000 + WHO * 37),
        ("zip_code", 10_000 + WHO * 37),
        ("postcode", written("SW{who}")),
        ("store_type_id", WHO % 4),
        ("category_id", WHO),
        ("region_id", WHO % 12),
        ("shop_id", WHO % 3),
        ("product_code", written("C{who:02}")),
        ("icd", written("E{who:02}")),
        ("block", written("B{who:02}")),
        ("age", 20 + WHO),
        ("patient_age", 20 + WHO),
        ("year", 1980 + WHO),
        ("patients", WHO),
        ("n_patient", WHO),
        ("number_of_user", WHO),
        ("customer_count", WHO),
        ("child", RNG.poisson(1.5, N)),
        ("student", WHO % 2),
        ("paid", WHO),
        ("acid", WHO),
        ("subject", RNG.choice(["maths", "art", "physics", "history", "music", "sport"], N)),
        ("animal", RNG.choice(["cat", "dog", "cow", "hen", "pig"], N)),
        ("patient", RNG.choice(["inpatient", "outpatient", "emergency"], N)),
        ("session", TAKE),
        ("patient_id", np.arange(N)),
        ("band", [f"{5 * k}-{5 * k + 4}" for k in WHO]),
    ],
)
def test_a_category_or_a_quantity_is_no_group(as_file, name, values):
    frame = independent(is_number=True).assign(**{name: values})
    frame["y"] += 0.5 * np.sin(pd.factorize(np.array(values))[0])
    assert not loaded(as_file(frame)).tested_on


def test_a_quantity_that_moves_every_feature_is_no_group():
    frame = independent()
    frame.iloc[:, :4] += WHO[:, None] / 3
    assert not loaded(frame.assign(x9=WHO)).tested_on


def test_telling_the_subjects_apart_needs_each_on_both_sides():
    frame = of_people().assign(y=written("name{who}"), file=written("S{who}_{take}"))
    assert loaded(frame).groups is None


def test_two_rivals_stop_and_either_key_settles_it():
    frame = independent().assign(user_id=WHO, item_id=np.arange(N) % 23)
    with pytest.raises(InputError, match=r"group=user_id or dataset\.group=item_id"):
        loaded(frame)
    assert loaded(frame, group="item_id").n_groups == 23
    assert "user_id" in features(loaded(frame, group="none"))


def test_ids_within_one_another_are_no_rivals():
    frame = independent().assign(site_id=WHO // 2, patient=WHO, sample_id=WHO * 2 + TAKE % 2)
    dataset = loaded(frame.assign(name=written("Patient {who}")))
    assert (dataset.n_groups, features(dataset)[4:]) == (N_PEOPLE, ["site_id"])


def test_a_few_doctors_or_devices_give_way_to_the_patients():
    dataset = loaded(independent().assign(doctor_id=WHO % 4, device_id=TAKE, patient=WHO))
    assert (dataset.n_groups, features(dataset)[4:]) == (N_PEOPLE, ["doctor_id", "device_id"])


@pytest.mark.parametrize("ids", [WHO * 3, written("P{who}")])
def test_naming_the_column_that_was_found_changes_nothing(as_file, ids):
    path = as_file(shuffled(independent().assign(patient=ids)))
    assert loaded(path).hash == loaded(path, group="patient").hash


def test_a_dropped_or_kept_id_is_still_the_group():
    frame = independent().assign(patient=WHO)
    assert_by_person(loaded(frame, drop="patient"))
    kept = loaded(frame, keep="patient")
    assert (kept.n_groups, features(kept)[-1]) == (N_PEOPLE, "patient")


def test_a_row_without_an_id_stands_alone_and_case_makes_no_other_subject(as_file):
    ids = written("P{who}")
    ids[0], ids[5], ids[11] = None, None, "p3"
    assert loaded(as_file(independent().assign(patient=ids))).n_groups == N_PEOPLE + 2


def test_a_frames_index_may_be_the_subject():
    assert_by_person(loaded(independent().assign(patient=WHO).set_index("patient")))


@pytest.mark.parametrize("pattern", [r"S\d+", r"^(.*)_\d$"])
def test_a_pattern_picks_the_group_from_a_column(pattern):
    frame = independent().assign(name=written("S{who}_{take}"))
    assert loaded(frame, group="name", group_pattern=pattern).n_groups == N_PEOPLE


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"group": "name"}, "another value in every row.*dataset.group_pattern"),
        ({"group": "name", "group_pattern": "S(1"}, "no regular expression"),
        ({"group": "name", "group_pattern": "S1"}, "does not match 'S20_1'"),
        ({"group": "name", "group_pattern": "S"}, "every row the group 'S'"),
        ({"group_pattern": "S"}, "needs its column"),
    ],
)
def test_a_group_that_holds_nothing_together_is_refused(keys, says):
    with pytest.raises(InputError, match=says):
        loaded(independent().assign(name=written("S{who}_{take}")), **keys)


def test_given_folds_stay_as_they_are():
    frame = independent().assign(patient=WHO)
    parting = loaded(frame.assign(part=TAKE), fold="part")
    assert (parting.groups, len(parting.splits)) == (None, 5)
    assert any("'patient' on both sides" in note for note in parting.notes)
    whole = loaded(frame.assign(part=WHO % 4), fold="part")
    assert (whole.n_groups, len(whole.splits)) == (N_PEOPLE, 4)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("household", 1, 7), ("baby", 0, 3), ("PT", 10, 25), ("usr", 60, 99), ("PID", 0, 7)],
)
def test_a_word_for_someone_may_head_an_amount(name, low, high):
    amounts = np.random.default_rng(1).integers(low, high, N)
    assert loaded(independent().assign(**{name: amounts})).groups is None


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("mouse", range(6)),
        ("num_patient", range(6)),
        ("subject", range(6)),
        ("user", ["Ann", "Bob", "Cyd", "Dee", "Eve", "Flo"]),
    ],
)
def test_a_few_subjects_with_unequal_rows_show_in_the_features(name, ids):
    who = np.repeat(np.arange(6), [10, 25, 30, 40, 45, 50])
    frame = of_people(who=who).assign(y=independent().y, **{name: np.array(ids)[who]})
    assert loaded(shuffled(frame)).n_groups == 6


def test_a_few_speakers_with_one_label_each_give_nothing_away():
    names = np.array(["Ann", "Bob", "Cyd", "Dee"])[WHO % 4]
    assert loaded(independent().assign(speaker=names, y=WHO % 2)).n_groups == 4


def test_an_id_may_stand_only_in_the_first_of_its_rows(as_file):
    ids = np.where(TAKE == 0, written("P{who}"), "")
    assert_by_person(loaded(as_file(of_people().assign(patient=ids))))
    assert loaded(as_file(independent().assign(patient=ids))).groups is None


def test_a_stem_needs_no_digit():
    names = [f"{chr(97 + k // 26)}{chr(97 + k % 26)}_{'vwxyz'[n % 5]}" for n, k in enumerate(WHO)]
    assert_by_person(loaded(of_people().assign(tube=names)))


def test_the_class_in_a_file_name_does_not_part_a_speaker():
    who, digit = np.arange(300) // 50, np.arange(300) % 10
    files = [f"{d}_{'abcdef'[k]}_{n}.wav" for n, (d, k) in enumerate(zip(digit, who, strict=True))]
    assert loaded(of_people(who=who).assign(y=digit, file=files)).n_groups == 6
