/* winpipe PROGRAM ARGS...: runs the rest of its command line verbatim, with real Windows pipes as its streams. */
#include <windows.h>

#include <stdio.h>

typedef struct {
  HANDLE from, to;
  BOOL is_stdin;
} Pump;

static BOOL write_all(HANDLE to, const char *bytes, DWORD length) {
  for (DWORD offset = 0, written; offset < length; offset += written)
    if (!WriteFile(to, bytes + offset, length - offset, &written, NULL)) return FALSE;
  return TRUE;
}

static DWORD WINAPI run_pump(void *argument) {
  Pump *pump = argument;
  char buffer[16384];
  DWORD length;
  while (ReadFile(pump->from, buffer, sizeof buffer, &length, NULL)) {
    /* An empty read ends a Unix stream; on a Windows pipe it is only an empty write. */
    if (!length && pump->is_stdin) break;
    if (!write_all(pump->to, buffer, length)) break;
  }
  CloseHandle(pump->is_stdin ? pump->to : pump->from);
  return 0;
}

static wchar_t *command_line(void) {
  static wchar_t raw[32768];
  if (GetEnvironmentVariableW(L"WINLAB_RAW", raw, ARRAYSIZE(raw))) {
    SetEnvironmentVariableW(L"WINLAB_RAW", NULL);
    return raw;
  }
  wchar_t *rest = GetCommandLineW();
  for (BOOL quoted = FALSE; *rest && (quoted || *rest != L' '); rest++)
    if (*rest == L'"') quoted = !quoted;
  while (*rest == L' ') rest++;
  return rest;
}

int wmain(void) {
  const DWORD streams[3] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  HANDLE theirs[3], threads[3];
  Pump pumps[3];
  for (int i = 0; i < 3; i++) {
    HANDLE stream = GetStdHandle(streams[i]), reader, writer;
    SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0);
    CreatePipe(&reader, &writer, NULL, 65536);
    theirs[i] = i == 0 ? reader : writer;
    pumps[i] = i == 0 ? (Pump){stream, writer, TRUE} : (Pump){reader, stream, FALSE};
    SetHandleInformation(theirs[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  }

  STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = theirs[0], .hStdOutput = theirs[1], .hStdError = theirs[2]};
  PROCESS_INFORMATION child;
  if (!CreateProcessW(NULL, command_line(), NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL, NULL, &start, &child)) {
    fprintf(stderr, "winpipe: CreateProcess error %lu\n", GetLastError());
    return 127;
  }
  for (int i = 0; i < 3; i++) {
    CloseHandle(theirs[i]);
    threads[i] = CreateThread(NULL, 0, run_pump, &pumps[i], 0, NULL);
  }

  DWORD code = 1;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &code);
  /* A background grandchild may hold the pipes open, and the stdin pump may never end. */
  WaitForMultipleObjects(2, threads + 1, TRUE, 2000);
  TerminateProcess(GetCurrentProcess(), code);
  return code;
}
