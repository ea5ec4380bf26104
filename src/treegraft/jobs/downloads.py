"""Download jobs. Mirrors are no part of a recipe, so they come from the job's `advice.json`."""

import os
from collections.abc import Iterable

from treegraft.catalogue import hub, remotes
from treegraft.catalogue.remotes import Remote
from treegraft.store.recipe import Recipe
from treegraft.store.runner import Job
from treegraft.store.store import Store
from treegraft.support.errors import InputError

# A note in the store, so that a later look at the study without the setting does not withdraw it.
BERKELEY_CONSENT = "berkeley_licence_accepted"


class Download(Recipe):
    activity = "Downloading"
    remote: Remote

    def run(self, job: Job) -> None:
        from treegraft.catalogue.fetch import fetch

        fetch(
            self.remote,
            job.out,
            state=job.store.root / "downloads",
            **job.store.job_options(job.ref),
        )


class DownloadTreebank(Download):
    rule = "download_treebank"


class DownloadWikipedia(Download):
    rule = "download_wikipedia"


class DownloadTagger(Download):
    rule = "download_tagger"


class DownloadVectors(Download):
    rule = "download_vectors"


class DownloadMatrix(Download):
    rule = "download_matrix"


class DownloadParallel(Download):
    rule = "download_parallel"


class DownloadAligner(Download):
    rule = "download_aligner"

    def run(self, job: Job) -> None:
        if not job.store.note(BERKELEY_CONSENT):
            raise InputError(
                "the Berkeley Aligner may be used for research and education only; "
                "set downloads.accept_berkeley_licence to true to download it"
            )
        super().run(job)


class DownloadTransformer(Recipe):
    """Downloads a transformer into Hugging Face's cache, where exported parsers look too."""

    rule, activity = "download_transformer", "Fetching"
    transformer: str

    def run(self, job: Job) -> None:
        if endpoint := job.store.job_options(job.ref)["endpoint"]:
            os.environ["HF_ENDPOINT"] = endpoint  # read when huggingface_hub is imported
        from treegraft.model.nn.transformer.pretrained import load_pretrained

        load_pretrained(self.transformer, layers=1)


def check_downloads(store: Store, refs: Iterable[str]) -> tuple[list[str], bool]:
    """Probe the unfinished downloads; return a report's lines, and whether all are available."""
    from treegraft.catalogue import probe

    checks = []
    for ref in (ref for ref in refs if not store.has(ref)):
        recipe, advice = store.recipe(ref, Recipe), store.job_options(ref)
        if isinstance(recipe, Download):
            checks.append(probe.file_check(recipe.remote, **advice))
        elif isinstance(recipe, DownloadTransformer):
            checks.append(probe.transformer_check(recipe.transformer, **advice))
    if not checks:
        return ["The study has all its downloads."], True
    failures = probe.run_checks(checks)
    lines = []
    for check, cause, is_missing in failures:
        verdict = "missing" if is_missing else "no answer"
        lines.append(f"{verdict}: {check.source}: {check.url}: {cause}. {check.remedy}")
    missing = sum(failure.is_missing for failure in failures)
    lines.append(
        f"Downloads still needed: {len(checks)}. Available: {len(checks) - len(failures)}. "
        f"Missing: {missing}. No answer: {len(failures) - missing}."
    )
    return lines, not failures


def download_notice(store: Store, refs: Iterable[str]) -> list[str]:
    """Return lines with the sizes and licences of the unfinished downloads among these jobs."""
    waiting = (ref for ref in refs if ref.startswith("download_") and not store.has(ref))
    pending = [store.recipe(ref, Recipe) for ref in waiting]
    files = [recipe.remote for recipe in pending if isinstance(recipe, Download)]
    names = [recipe.transformer for recipe in pending if isinstance(recipe, DownloadTransformer)]
    names = [name for name in names if not hub.has_weights(name)]
    return [*([remotes.summary(files)] if files else []), *map(remotes.transformer_summary, names)]
