/* Stands in for the Microsoft Store's python3.exe alias, which runs nothing and exits 9009 (49 in Git Bash). */
#include <stdio.h>

int wmain(void) {
  fputs("Python was not found; run without arguments to install from the Microsoft Store.\n", stderr);
  return 9009;
}
