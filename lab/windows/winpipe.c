/* winpipe PROGRAM ARGS...: run the rest of the command line verbatim with real Windows pipes as its stdio. */
#include <windows.h>
#include <stdio.h>
typedef struct { HANDLE from, to; int close_to; } Pump;
static DWORD WINAPI pump(void *v) {
  Pump *p = v; char b[16384]; DWORD n, w;
  for (;;) {
    if (!ReadFile(p->from, b, sizeof b, &n, 0)) break;
    if (!n) { if (p->close_to) break; continue; }
    for (DWORD o = 0; o < n; o += w) if (!WriteFile(p->to, b + o, n - o, &w, 0)) goto done;
  }
done:
  if (p->close_to) CloseHandle(p->to); else CloseHandle(p->from);
  return 0;
}
int wmain(void) {
  static wchar_t raw[32768];
  wchar_t *c = GetCommandLineW(); int q = 0;
  for (; *c && (q || *c != L' '); c++) if (*c == L'"') q = !q;
  while (*c == L' ') c++;
  if (GetEnvironmentVariableW(L"WINLAB_RAW", raw, 32768)) { c = raw; SetEnvironmentVariableW(L"WINLAB_RAW", 0); }
  HANDLE child[3], mine[3], t[3]; Pump p[3];
  DWORD ids[3] = { STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE }, rc = 1;
  for (int i = 0; i < 3; i++) {
    HANDLE s = GetStdHandle(ids[i]);
    SetHandleInformation(s, HANDLE_FLAG_INHERIT, 0);
    if (i) CreatePipe(&mine[i], &child[i], 0, 65536); else CreatePipe(&child[i], &mine[i], 0, 65536);
    SetHandleInformation(child[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    p[i] = i ? (Pump){ mine[i], s, 0 } : (Pump){ s, mine[i], 1 };
  }
  STARTUPINFOW si = { .cb = sizeof si, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = child[0], .hStdOutput = child[1], .hStdError = child[2] };
  PROCESS_INFORMATION pi;
  if (!CreateProcessW(0, c, 0, 0, TRUE, CREATE_NO_WINDOW, 0, 0, &si, &pi)) { fprintf(stderr, "winpipe: CreateProcess error %lu\n", GetLastError()); return 127; }
  for (int i = 0; i < 3; i++) { CloseHandle(child[i]); t[i] = CreateThread(0, 0, pump, &p[i], 0, 0); }
  WaitForSingleObject(pi.hProcess, INFINITE); GetExitCodeProcess(pi.hProcess, &rc);
  WaitForMultipleObjects(2, t + 1, TRUE, 2000);
  TerminateProcess(GetCurrentProcess(), rc);
  return rc;
}
