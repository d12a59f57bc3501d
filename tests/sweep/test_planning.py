import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geodetect import InputError
from geodetect.studies.common.interface import Cost
from geodetect.sweep.config import parse_config
from geodetect.sweep.packing import Subtask, pack
from geodetect.sweep.plan import Plan
from geodetect.sweep.resources import batch_needs, table_needs
from geodetect.sweep.simulate import run_batch


def plan(folder, workers=2, **keys):
    experiments = {"mine": {"study": "detection", **keys}}
    return Plan(parse_config({"results_dir": str(folder), "experiments": experiments}), workers)


@given(
    st.lists(st.tuples(st.integers(1, 500), st.floats(1e-4, 100), st.floats(0, 10)), max_size=20),
    st.integers(1, 50),
)
def test_packing_keeps_every_replicate_once(tasks, workers):
    missing = [
        Subtask(str(i), 3, 3 + n, Cost(s, i, setup)) for i, (n, s, setup) in enumerate(tasks)
    ]

    def replicates(subtasks):
        return sorted((s.key, r) for s in subtasks for r in range(s.start, s.stop))

    jobs = list(pack(missing, workers, 6))
    assert replicates(subtask for job in jobs for subtask in job) == replicates(missing)


def test_a_thousand_small_cells_share_a_few_jobs(tmp_path):
    assert 2 <= len(plan(tmp_path, n=1e4, k=list(range(1, 1001)), replicates=200).new_jobs) <= 6


def test_one_large_cell_spreads_evenly_over_all_workers(tmp_path):
    jobs = plan(tmp_path, workers=40, n=1e6, k=0, threshold=1, replicates=20_000).new_jobs
    seconds = [sum(subtask.seconds for subtask in job) for job in jobs]
    assert len(jobs) >= 40
    assert max(seconds) < 1.1 * sum(seconds) / len(jobs)


def test_no_job_holds_too_many_rows_beside_a_slow_task():
    missing = [Subtask("fast", 0, 10**6, Cost(5e-5, 1)), Subtask("slow", 0, 2000, Cost(0.3, 900))]
    assert max(sum(s.stop - s.start for s in job) for job in pack(missing, 2, 6)) <= 200_000


def test_jobs_and_tables_allow_for_many_rows_a_replicate(tmp_path):
    made = plan(tmp_path, study="size", n=100, k=50, largest_m=1000, replicates=2000)
    assert max(s.stop - s.start for job in made.new_jobs for s in job) <= 200
    assert table_needs(list(made.tasks["mine"].values())).megabytes >= 2000


def test_requests_follow_the_parameters_and_grow_on_a_retry(tmp_path):
    def needs(n):
        made = plan(tmp_path, n=n, k=0, threshold=1, replicates=100)
        return batch_needs(made.store, made.batches["mine"][0], made)

    small, large = needs(1e4), needs(1e8)
    assert small.mem_mb(1) < 1000 < 6000 < large.mem_mb(1) < 12_000
    assert small.runtime(1) < large.runtime(1)
    assert (large.mem_mb(2), large.runtime(2)) == (2 * large.mem_mb(1), 2 * large.runtime(1))


def test_a_job_refuses_to_run_other_code_than_it_was_planned_for(tmp_path):
    made = plan(tmp_path, n=100, k=0, replicates=1)
    made.commit()
    (batch,) = made.batches["mine"]
    planned = json.loads(made.store.batch_file(batch).read_text())
    planned["subtasks"][0]["version"] = "earlier"
    made.store.batch_file(batch).write_text(json.dumps(planned))
    with pytest.raises(InputError, match="code changed"):
        run_batch(made.store.batch_file(batch))
    assert not made.store.rows(batch).exists()
