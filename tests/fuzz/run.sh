#!/bin/sh
# usage: run.sh SECONDS FUZZER...
# Runs each fuzzer from its seeds, or with 0 seconds only on them. Its corpus,
# its log and any failing input stay beside it.
set -u
seconds=$1
shift
status=0
for fuzzer; do
    name=${fuzzer##*/fuzz_}
    mkdir -p "$fuzzer.corpus"
    while read -r pattern; do
        for seed in $pattern; do
            cp "$seed" "$fuzzer.corpus/" || status=1
        done
    done <"tests/fuzz/$name.seeds"
    set -- -seed=1 -max_total_time="$seconds" -max_len=16384 "$fuzzer.corpus"
    [ "$seconds" != 0 ] || set -- "$fuzzer.corpus"/*
    if "$fuzzer" -timeout=30 -malloc_limit_mb=1024 -artifact_prefix="$fuzzer." "$@" >"$fuzzer.log" 2>&1; then
        echo "fuzz $name: $(grep -E '^Done' "$fuzzer.log" || echo "$(grep -c ^Executed "$fuzzer.log") seeds")"
    else
        grep -v '^#[0-9]' "$fuzzer.log" | tail -n 50
        echo "fuzz $name: FAILED; see $fuzzer.log"
        status=1
    fi
done
exit $status
