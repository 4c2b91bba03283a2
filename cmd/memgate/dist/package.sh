#!/bin/sh
# Makes a .deb in folder $1 of what is installed in $1/deb/root. $2 is the version, $3 the maintainer.
set -eu
umask 022
docs=$1/deb/root/usr/share/doc/memgate
mkdir -p "$docs" "$1/deb/debian" "$1/deb/root/DEBIAN"
cp -r README.md CHANGELOG.md docs "$docs"
cd "$1/deb"
strip root/usr/bin/memgate
gzip -9n root/usr/share/man/man1/memgate.1
chmod -R u=rwX,go=rX root

# dpkg-shlibdeps runs only beside a control file.
echo 'Source: memgate' >debian/control
depends=$(dpkg-shlibdeps -O root/usr/bin/memgate)
# `memgate run` loads liblsan into other programs, so the linker does not know of it.
cat >root/DEBIAN/control <<END
Package: memgate
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: $3
Installed-Size: $(du -sk root/usr | cut -f1)
Depends: ${depends#shlibs:Depends=}, liblsan0
Section: devel
Priority: optional
Description: memory gate for continuous integration
 Records a test run, or reads the logs of Valgrind, sanitizers, the Linux
 kernel, language runtimes, PyTorch, TizenRT, SingleStore and msMemScope. Fails
 on new leaks, memory errors and out-of-memory failures, and writes JUnit XML,
 HTML and xlsx reports.
END
dpkg-deb --root-owner-group --build root ..
