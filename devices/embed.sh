#!/bin/sh
# Prints the C that embeds the device files named as arguments: each one's values, and an index of
# their names, so that finding a device reads no other. Products come first.
set -eu

# Parsing YAML would take a third of the main job, so the files are taken apart here. Each value
# becomes three lines: its group, its key, and its text after "=", or after "[" or "," in a list.
# This knows only the YAML that the built-in files use, and a test holds it equal to libyaml.
values() {
    awk '
        function emit(mark, text) { printf "%s\n%s\n%s%s\n", group, key, mark, text }
        function unfold() { if (folding) emit("=", folded); folding = 0 }
        folding && /^  / { folded = folded (folded == "" ? "" : " ") substr($0, 3); next }
        { unfold(); sub(/(^| +)#.*/, "") }
        /^ *$/ { next }
        {
            if ($0 !~ /^ /) group = ""
            key = text = $0
            sub(/^ */, "", key); sub(/:.*/, "", key); sub(/^[^:]*: */, "", text)
            if (text == "") group = key
            else if (text == ">-") { folding = 1; folded = "" }
            else if (text !~ /^\[/) emit("=", text)
            else {
                count = split(substr(text, 2, length(text) - 2), items, /, */)
                for (i = 1; i <= count; i++) emit(i == 1 ? "[" : ",", items[i])
            }
        }
        END { unfold() }' "$1"
}

number=0
for file; do
    echo "static const unsigned char text_${number}[] = {"
    values "$file" | tr '\n' '\0' | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
    echo "};"
    number=$((number + 1))
done

echo "static const rf_catalogue_entry entries[] = {"
for folder in products architectures defaults; do
    awk -v folder="$folder" '
        function flush() {
            if (path ~ "/" folder "/")
                printf "{\"%s\", \"%s\", \"%s\", RF_ENTRY_%s, text_%d, sizeof text_%d},\n",
                    id, names, path, toupper(folder), number, number
        }
        FNR == 1 {
            if (NR > 1) { flush(); number++ }
            path = id = FILENAME
            sub(/.*\//, "", id)
            sub(/\.yaml$/, "", id)
            names = id
        }
        /^(name|aliases|cuda_names):/ {
            if ($1 != "name:" && $0 !~ /\[.*\]/) {
                print FILENAME ":" FNR ": write this list as [a, b] on one line" > "/dev/stderr"
                exit 1
            }
            sub(/^[a-z_]*: *\[?/, "")
            sub(/\]? *(#.*)?$/, "")
            gsub(/, */, "|")
            gsub(/["\\]/, "")
            names = names "|" $0
        }
        END { flush() }' "$@"
done
echo "};"
