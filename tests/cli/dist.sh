#!/usr/bin/env bash
# The last commit as a user gets it: a tarball has the same files as a clone, and is built and put to
# install_test.sh.
. tests/support/tap.sh

if [ ! -e .git ]; then
    skip 'this is not a git checkout'
    finish
    exit
fi
release=stil-$(sed -n 's/.*define STIL_VERSION "\(.*\)"/\1/p' include/stil/core.h)
tarball=$work/dist/$release.tar.gz

# Another place, time, umask and configuration.
same_from_the_clone() (
    umask 077 && cd "$work/clone" && git config tar.umask 0 && git config core.autocrlf true && touch README.md stray &&
        TZ=Asia/Tokyo make -s dist BUILD="$work/again" && cmp "$tarball" "$work/again/$release.tar.gz"
)
files_in_the_tarball() {
    tar -tzf "$tarball" | sed -n "s|^$release/\(.*[^/]\)$|\1|p" | sort
}
# What is tested is the packaging, so the build is not optimised.
installs_from() (
    cd "$1" && export BUILD=$1/build CFLAGS=-O0 && make -s ${JOBS:+"$JOBS"} && prove --exec '' tests/cli/install_test.sh
)

check 'make dist' make -s dist BUILD="$work/dist"
check 'git clone' git clone -q "file://$PWD" "$work/clone"
check 'the tarball is reproducible' same_from_the_clone
check "it holds git's files" diff <(git -C "$work/clone" -c core.quotePath=false ls-files | sort) <(files_in_the_tarball)
check 'it unpacks' tar -xzf "$tarball" -C "$work"
check 'to what a clone has' diff -r -x .git -x stray "$work/clone" "$work/$release"
check 'it cannot make another' fails 2 'needs a git checkout' make -s -C "$work/$release" dist BUILD="$work/never"
check 'the tarball builds, installs and uninstalls' installs_from "$work/$release"
finish
