/* spy: appends its own and its ancestors' command lines, its folder and its stdin to %SPY_LOG% or C:\spy.log. */
#include <windows.h>

#include <stdio.h>
#include <winternl.h>

enum { GENERATIONS = 4, LINE_BYTES = 100000, CHUNK = 4096 };

static wchar_t wide[32768];
static char record[1 << 20];
static int used;

static void add_line(const char *key, int length) {
  used += sprintf(record + used, "%s: ", key);
  used += WideCharToMultiByte(CP_UTF8, 0, wide, length, record + used, LINE_BYTES, NULL, NULL);
  record[used++] = '\n';
}

/* Returns the id of the process's parent, or 0. */
static DWORD add_command_line(const char *key, DWORD id) {
  HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, id);
  PROCESS_BASIC_INFORMATION basic;
  PEB peb;
  RTL_USER_PROCESS_PARAMETERS parameters;
  if (!process || NtQueryInformationProcess(process, ProcessBasicInformation, &basic, sizeof basic, NULL) ||
      !ReadProcessMemory(process, basic.PebBaseAddress, &peb, sizeof peb, NULL) ||
      !ReadProcessMemory(process, peb.ProcessParameters, &parameters, sizeof parameters, NULL) ||
      !ReadProcessMemory(process, parameters.CommandLine.Buffer, wide, parameters.CommandLine.Length, NULL))
    return 0;
  add_line(key, parameters.CommandLine.Length / sizeof *wide);
  return basic.InheritedFromUniqueProcessId;
}

int wmain(void) {
  DWORD id = GetCurrentProcessId(), length;
  for (int i = 0; id && i < GENERATIONS; i++) id = add_command_line(i ? "parent" : "self", id);
  add_line("cwd", GetCurrentDirectoryW(ARRAYSIZE(wide), wide));

  used += sprintf(record + used, "stdin: ");
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  while (used < sizeof record - 2 * CHUNK && ReadFile(input, record + used, CHUNK, &length, NULL) && length)
    used += length;
  used += sprintf(record + used, "\n\n");

  /* One write, so that hooks running side by side do not interleave. */
  if (!GetEnvironmentVariableW(L"SPY_LOG", wide, ARRAYSIZE(wide))) wcscpy(wide, L"C:\\spy.log");
  HANDLE log = CreateFileW(wide, FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_ALWAYS, 0, NULL);
  return !WriteFile(log, record, used, &length, NULL);
}
