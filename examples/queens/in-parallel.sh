#!/usr/bin/env bash
# Counts N queens in SHARDS parts under GNU parallel. After a crash, the same command does only what is left.
#
# usage: cargo build --release --example queens && examples/queens/in-parallel.sh N SHARDS FOLDER
set -euo pipefail
n=${1:?usage: in-parallel.sh N SHARDS FOLDER} shards=${2:?how many shards?} folder=${3:?which folder?}
queens=${QUEENS:-target/release/examples/queens}

# Each question has a log of its own, so that a resumed run cannot take another's counts.
folder=$folder/$n-in-$shards
mkdir -p "$folder"
seq 0 $((shards - 1)) | parallel --joblog "$folder/log" --resume-failed \
    "$(printf '%q' "$queens") $n --shard {} --of $shards --threads 1 > $(printf '%q' "$folder")/{}.count"
# awk would round past 2^53. GNU parallel already needs Perl.
cat "$folder"/*.count | perl -MMath::BigInt -lne '$total += Math::BigInt->new($_); END { print $total }'
