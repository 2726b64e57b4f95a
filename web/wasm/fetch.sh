#!/bin/sh
# usage: fetch.sh FOLDER PACKAGE...
# Unpacks the sources of the system's packages in FOLDER, from the mirrors that apt already uses.
# The lists are kept in FOLDER too, so this needs no root and changes none of apt's settings.
set -eu
mkdir -p "$1/apt/lists/partial"
cd "$1"
shift
release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016 # apt fills in these fields
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    "Origin: $(dpkg-vendor --query Vendor)" "Release: $release" 'Identifier: Packages' | sort -u > apt/sources.list
if [ ! -s apt/sources.list ]; then
    echo "apt has no package lists; run apt-get update, then make again." >&2
    exit 1
fi
apt() {
    apt-get -qq -o "Dir::Etc::sourcelist=$PWD/apt/sources.list" -o Dir::Etc::sourceparts=- \
        -o "Dir::State::lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}
apt update
apt source --download-only "$@"
for package; do
    rm -rf "$package"
    # apt has checked the files against the archive's signed list.
    dpkg-source -q --no-check -x "$package"_*.dsc "$package" > /dev/null
done
