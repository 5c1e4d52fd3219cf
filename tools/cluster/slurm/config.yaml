# For Snakemake 7. With Snakemake 8 or later, install snakemake-executor-plugin-slurm and replace
# the next line with `executor: slurm`.
slurm: true
jobs: 100
retries: 2
rerun-incomplete: true
# Seconds to wait for a shared file system to show a finished job's folder.
latency-wait: 60
