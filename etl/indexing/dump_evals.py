"""The dumps' own `[%eval]` comments, which wait in spills until their positions are counted."""

from collections.abc import Iterable
from dataclasses import dataclass

from etl._native import compute_median_evals
from etl.dataset.games_file import Part
from etl.dataset.key_lookup import contains_keys
from etl.files import parquet
from etl.indexing.spill import Spills
from etl.model.any_path import AnyPath
from etl.model.manifest import Content, KeyedFile, Manifest
from etl.model.schema import EVALS
from etl.tasks.stages import BuildRun

BITS = 12


def eval_spills(run: BuildRun) -> Spills:
    return Spills(run.subfolder("evals"), BITS)


@dataclass(frozen=True)
class WriteMissingEvals:
    """The task that writes the spilled evals of some buckets, for counted positions that have no eval yet."""

    out: AnyPath
    spills: Spills
    buckets: range
    position_files: tuple[Part, ...]
    eval_files: tuple[Part, ...]

    def __call__(self) -> Content | None:
        import pyarrow.compute as pc

        evals = compute_median_evals(self.spills.read(self.buckets))
        evals = evals.filter(pc.invert(contains_keys(evals["key"], (file.reader() for file in self.eval_files))))
        evals = evals.filter(contains_keys(evals["key"], (file.reader() for file in self.position_files)))
        return parquet.write(self.out, EVALS, [evals]) if len(evals) else None


def write_missing_evals(
    run: BuildRun, root: AnyPath, manifest: Manifest, staged: dict[str, AnyPath]
) -> tuple[KeyedFile, ...]:
    """Write the spilled evals that `manifest` lacks, add their files to `staged`, and return their entries."""
    spills = eval_spills(run).listed()
    if not spills.files:
        return ()

    def select_files(files: Iterable[KeyedFile], buckets: range) -> tuple[Part, ...]:
        first_key, last_key = spills.keys(buckets)
        overlapping = (
            file for file in files if file.rows and file.first_key <= last_key and first_key <= file.last_key
        )
        return tuple(Part(staged[f.path], f) if f.path in staged else Part.stored(root, f) for f in overlapping)

    position_files = [file for build in manifest.positions for file in build.files]
    # The engine replaces its files while this runs. Those of a build, which are named for a commit, stay.
    eval_files = [file for file in manifest.evals if file.path.split("/")[1].isdecimal()]
    tasks = [
        WriteMissingEvals(
            run.subfolder("missing-evals") / f"{spills.keys(buckets)[0]:016x}.parquet",
            spills,
            buckets,
            select_files(position_files, buckets),
            select_files(eval_files, buckets),
        )
        for buckets in spills.ranges(run.budget.merge_bytes // 2, run.budget)
    ]
    entries = []
    for task, content in zip(tasks, run.stage("Writing evals", tasks), strict=True):
        if content:
            path = f"{EVALS.name}/{manifest.commit:04}/{task.out.name}"
            entries.append(KeyedFile.of(content, path, *spills.keys(task.buckets)))
            staged[path] = task.out
    return tuple(entries)
