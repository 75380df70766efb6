/* Stands in for Git for Windows' bin\bash.exe: sets HOME, MSYSTEM and PATH, then runs ..\usr\bin\bash.exe. */
#include <windows.h>

#include <stdio.h>

/* HOME as Git's wrapper chooses it: the variable itself, else HOMEDRIVE with HOMEPATH if that exists, else USERPROFILE. */
static void find_home(wchar_t *home, DWORD size) {
  if (GetEnvironmentVariableW(L"HOME", home, size)) return;
  ExpandEnvironmentStringsW(L"%HOMEDRIVE%%HOMEPATH%", home, size);
  if (GetFileAttributesW(home) == INVALID_FILE_ATTRIBUTES) GetEnvironmentVariableW(L"USERPROFILE", home, size);
}

int wmain(void) {
  static wchar_t tools[1024], home[1024], path[32768], text[35000];
  GetModuleFileNameW(NULL, tools, 1000);
  *wcsrchr(tools, L'\\') = 0;
  *wcsrchr(tools, L'\\') = 0;
  wcscat(tools, L"\\usr\\bin");

  find_home(home, ARRAYSIZE(home));
  SetEnvironmentVariableW(L"HOME", home);
  GetEnvironmentVariableW(L"PATH", path, ARRAYSIZE(path));
  _snwprintf(text, ARRAYSIZE(text), L"%ls;%ls\\bin;%ls", tools, home, path);
  SetEnvironmentVariableW(L"PATH", text);
  SetEnvironmentVariableW(L"MSYSTEM", L"MINGW64");

  wchar_t *arguments = GetCommandLineW();
  for (BOOL quoted = FALSE; *arguments && (quoted || *arguments != L' '); arguments++)
    if (*arguments == L'"') quoted = !quoted;
  _snwprintf(text, ARRAYSIZE(text), L"\"%ls\\bash.exe\"%ls", tools, arguments);

  STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = GetStdHandle(STD_INPUT_HANDLE), .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                        .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION bash;
  DWORD code = 127;
  if (CreateProcessW(NULL, text, NULL, NULL, TRUE, 0, NULL, NULL, &start, &bash)) {
    WaitForSingleObject(bash.hProcess, INFINITE);
    GetExitCodeProcess(bash.hProcess, &code);
  }
  return code;
}
