/* spy: append own command line, its ancestors' command lines, cwd and stdin to %SPY_LOG% (default C:\spy.log). */
#include <windows.h>
#include <winternl.h>
#include <stdio.h>
static char out[1 << 20]; static int n;
static void put(const char *k, const wchar_t *w, int len) {
  n += sprintf(out + n, "%s: ", k);
  n += WideCharToMultiByte(CP_UTF8, 0, w, len, out + n, 100000, 0, 0); out[n++] = '\n';
}
int wmain(void) {
  static wchar_t w[32768]; DWORD pid = GetCurrentProcessId(), r;
  for (int i = 0; i < 4; i++) {
    HANDLE h = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, 0, pid);
    PROCESS_BASIC_INFORMATION b; PEB peb; RTL_USER_PROCESS_PARAMETERS p;
    if (!h || NtQueryInformationProcess(h, ProcessBasicInformation, &b, sizeof b, 0)
        || !ReadProcessMemory(h, b.PebBaseAddress, &peb, sizeof peb, 0) || !ReadProcessMemory(h, peb.ProcessParameters, &p, sizeof p, 0)
        || !ReadProcessMemory(h, p.CommandLine.Buffer, w, p.CommandLine.Length, 0)) break;
    put(i ? "parent" : "self", w, p.CommandLine.Length / 2); pid = b.InheritedFromUniqueProcessId;
  }
  put("cwd", w, GetCurrentDirectoryW(32768, w));
  n += sprintf(out + n, "stdin: ");
  while (n < 1000000 && ReadFile(GetStdHandle(STD_INPUT_HANDLE), out + n, 4096, &r, 0) && r) n += r;
  n += sprintf(out + n, "\n\n");
  if (!GetEnvironmentVariableW(L"SPY_LOG", w, 32768)) wcscpy(w, L"C:\\spy.log");
  WriteFile(CreateFileW(w, FILE_APPEND_DATA, 3, 0, OPEN_ALWAYS, 0, 0), out, n, &r, 0);
  return 0;
}
