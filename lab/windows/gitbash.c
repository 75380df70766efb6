/* Stands in for Git for Windows' bin\bash.exe launcher: sets MSYSTEM and PATH, then runs ..\usr\bin\bash.exe. */
#include <windows.h>
#include <stdio.h>
int wmain(void) {
  static wchar_t dir[1024], old[32768], buf[34000];
  GetModuleFileNameW(0, dir, 1000); *wcsrchr(dir, L'\\') = 0; *wcsrchr(dir, L'\\') = 0; wcscat(dir, L"\\usr\\bin");
  GetEnvironmentVariableW(L"PATH", old, 32768); _snwprintf(buf, 34000, L"%ls;%ls", dir, old);
  SetEnvironmentVariableW(L"PATH", buf); SetEnvironmentVariableW(L"MSYSTEM", L"MINGW64");
  wchar_t *c = GetCommandLineW();
  for (int q = 0; *c && (q || *c != L' '); c++) if (*c == L'"') q = !q;
  _snwprintf(buf, 34000, L"\"%ls\\bash.exe\"%ls", dir, c);
  STARTUPINFOW si = { .cb = sizeof si, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
    .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE), .hStdError = GetStdHandle(STD_ERROR_HANDLE) };
  PROCESS_INFORMATION pi; DWORD rc = 127;
  if (CreateProcessW(0, buf, 0, 0, TRUE, 0, 0, 0, &si, &pi)) { WaitForSingleObject(pi.hProcess, INFINITE); GetExitCodeProcess(pi.hProcess, &rc); }
  return rc;
}
