release=https://github.com/OWNER/memgate/releases/download/v@VERSION@ # EDIT: where your copy of memgate is
command -v memgate || curl -fsSL "$release/memgate-@VERSION@-$(uname -m).tar.gz" | tar -xz --strip-components=1 -C .memgate
PATH=$PATH:$PWD/.memgate/bin
