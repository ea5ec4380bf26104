# Snakemake applies this profile to every run.
scheduler: greedy
# Store keys say when work must be redone. The default would also redo it after a reinstall.
rerun-triggers: [mtime, params, input]
# Each job locks its own result, so a killed run goes on without --unlock.
nolock: true
rerun-incomplete: true
# One failed language does not stop the others.
keep-going: true
show-failed-logs: true
quiet: [host, reason]
