#!/bin/sh
# Usage: deb.sh FOLDER VERSION   Packs what is installed in FOLDER/debian/runnel, beside FOLDER.
set -eu
umask 022
cd "$1"
root=debian/runnel
strip --strip-unneeded $root/usr/bin/runnel $root/usr/lib/*/librunnel.so.*
strip --strip-debug $root/usr/lib/*/librunnel.a
gzip -9n $root/usr/share/man/man1/runnel.1
mv $root/usr/share/doc/runnel/LICENSE $root/usr/share/doc/runnel/copyright
mv $root/usr/share/zsh/site-functions $root/usr/share/zsh/vendor-completions

# dpkg-shlibdeps wants to find itself in a source package.
mkdir $root/DEBIAN
printf 'Source: runnel\n\nPackage: runnel\nArchitecture: any\n' >debian/control
depends=$(dpkg-shlibdeps -O $root/usr/bin/runnel $root/usr/lib/*/librunnel.so.*)
echo 'activate-noawait ldconfig' >$root/DEBIAN/triggers
cat >$root/DEBIAN/control <<CONTROL
Package: runnel
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: The runnel authors
Installed-Size: $(du -sk $root/usr | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: graphviz, snakemake
Section: science
Priority: optional
Description: streaming analysis of gene-expression time courses
 Finds process activity, lagged regulation and networks, each with its
 uncertainty, and revises them as samples arrive. This package holds the
 program, the C library and its headers.
CONTROL
dpkg-deb --root-owner-group -Zgzip --build $root ..
