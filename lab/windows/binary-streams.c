/* Linked into grep and sed, so that they leave line ends alone on their streams, as programs of MSYS2 do. */
#include <fcntl.h>
#include <io.h>

__attribute__((constructor)) static void use_binary_streams(void) {
  for (int stream = 0; stream <= 2; stream++) _setmode(stream, _O_BINARY);
}
