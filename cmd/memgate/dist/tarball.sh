#!/usr/bin/env bash
# Usage: tarball.sh FOLDER TARBALL LIBLSAN FILE...
# Adds to the memgate that is installed in FOLDER the leak checker for `memgate run`, and every shared
# library that either loads, but glibc's. Then packs it. The notices cover those libraries and each FILE,
# whose code is in the program itself.
set -euo pipefail
umask 022
folder=$1 tarball=$2 liblsan=$3
shift 3
carried=("$@")
docs=$folder/share/doc/memgate

# Where /lib is a link to /usr/lib, dpkg knows a file by only one of its two paths.
# A header can belong to the packages of several architectures, and then the first will do.
package_of() {
    local path
    path=$(realpath "$1")
    { dpkg-query -S "$path" 2>/dev/null || dpkg-query -S "${path#/usr}"; } | sed 's/[:,] .*//'
}

mkdir -p "$folder/lib/memgate" "$docs/notices"
libraries=$(env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$folder/bin/memgate" "$liblsan" |
    awk '$2 == "=>" && !seen[$1]++ { print $3 }')
for library in "$liblsan" $libraries; do
    package=$(package_of "$library")
    [[ $package != libc6:* ]] || continue
    cp -L "$library" "$folder/lib/memgate"
    carried+=("$library")
done

for file in "${carried[@]}"; do
    package=$(package_of "$file")
    source=$(dpkg-query -W -f '${source:Package}' "$package")
    cp -L "/usr/share/doc/${package%:*}/copyright" "$docs/notices/$source.txt"
    dpkg-query -W -f "${file##*/}"': source package ${source:Package} ${source:Version}\n' "$package"
done | sort >"$docs/libraries"
{
    echo "memgate carries these libraries, unchanged, from $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release)."
    echo "Each source package has its notice here, and the licences that those name are in common-licenses/."
    echo "That system's archive has their sources. 'make dist' in memgate's source links it with other versions."
    echo
    cat "$docs/libraries"
} >"$docs/notices/README"
rm "$docs/libraries"
cp -rL /usr/share/common-licenses "$docs/notices"
cp -r README.md CHANGELOG.md docs "$docs"

strip "$folder/bin/memgate"
tar -czf "$tarball" --sort=name --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
    -C "${folder%/*}" "${folder##*/}"
echo "  TAR $tarball"
