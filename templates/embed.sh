#!/bin/sh
# Usage: embed.sh HEADER FUNCTION FOLDER FILE...
# Prints the C source of a function that gives each file's bytes by its name below FOLDER.
set -eu
header=$1 function=$2 folder=$3
shift 3

printf '#include "%s"\n\n#include <stdlib.h>\n\n' "$header"
printf 'str %s(const char *name)\n{\n    (void)name;\n' "$function"
for file in "$@"; do
    printf '    if (!strcmp(name, "%s")) {\n' "${file#"$folder"/}"
    printf '        static const unsigned char bytes[] = {\n'
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    printf '        0};\n        return (str){(const char *)bytes, sizeof bytes - 1};\n    }\n'
done
printf '    abort();\n}\n'
