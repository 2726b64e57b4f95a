#!/bin/sh
# usage: run.sh SECONDS FUZZER...
# Runs each fuzzer from its seeds, or with 0 seconds only on them. Its corpus,
# its dictionary, its log and any failing input stay beside it.
set -u
seconds=$1
shift
status=0

# A dictionary of the short strings in C sources, so that it keeps up with the parser.
words() {
    grep -v '^#include' | grep -oE '"[^"\\]*"' | tr -d '"' | tr '|' '\n' | LC_ALL=C grep -E '^[ -~]{2,64}$' |
        grep -vE '%[-.*0-9a-z]|( .*){5}' | sort -u | sed 's/.*/"&"/'
    printf '"%s"\n' 0 -1 1e308 1e-308 nan inf 2147483647 4294967296 9223372036854775807
}

# Recording a whole stack for every allocation takes longer than most parsers do, but with fewer
# than two frames no leak is found. To see the stacks, run the fuzzer on the failing input.
export ASAN_OPTIONS="malloc_context_size=2:quarantine_size_mb=16:${ASAN_OPTIONS:-}"

for fuzzer; do
    name=${fuzzer##*/fuzz_}
    mkdir -p "$fuzzer.corpus"
    while read -r pattern; do
        for file in $pattern; do
            case $file in
            libroof/*) cat "$file" ;;
            *) cp "$file" "$fuzzer.corpus/" ;;
            esac || status=1
        done
    done <"tests/fuzz/$name.seeds" >"$fuzzer.sources"
    words <"$fuzzer.sources" >"$fuzzer.dict"
    if [ "$seconds" = 0 ]; then
        set -- "$fuzzer" "$fuzzer.corpus"/*
    else
        set -- env FUZZ_QUICKLY=1 "$fuzzer" -max_total_time="$seconds" -max_len=16384 \
            -dict="$fuzzer.dict" -entropic=0 -len_control=100 "$fuzzer.corpus"
    fi
    if "$@" -timeout=30 -malloc_limit_mb=1024 -artifact_prefix="$fuzzer." >"$fuzzer.log" 2>&1; then
        echo "fuzz $name: $(grep -E '^#[0-9]+.DONE' "$fuzzer.log" || echo "$(grep -c ^Executed "$fuzzer.log") seeds")"
    else
        grep -v '^#[0-9]' "$fuzzer.log" | tail -n 50
        echo "fuzz $name: FAILED; see $fuzzer.log"
        status=1
    fi
done
exit $status
