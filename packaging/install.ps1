# Installs hookwright into ~\.local\bin, or into $env:HOOKWRIGHT_BIN_DIR. It suits Windows PowerShell 5.1.
#
#   install.ps1 [RELEASE]    RELEASE: the address or the folder of a release's files
param([string]$Release = '@RELEASE@')

$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
if (-not $Release) { $Release = $PSScriptRoot }
[string]$processor = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'arm64' } else { 'x64' }
[string]$archive = "hookwright-windows-$processor.zip"
[string]$folder = if ($env:HOOKWRIGHT_BIN_DIR) { $env:HOOKWRIGHT_BIN_DIR } else { Join-Path $env:USERPROFILE '.local\bin' }
[string]$work = Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid())
[void][IO.Directory]::CreateDirectory($work)
try {
    foreach ($name in $archive, 'SHA256SUMS') {
        if ($Release -match '^https?://') {
            Invoke-WebRequest -UseBasicParsing -Uri "$Release/$name" -OutFile (Join-Path $work $name)
        } else {
            Copy-Item -LiteralPath (Join-Path $Release $name) -Destination $work
        }
    }
    [string]$sum = (Get-FileHash -Algorithm SHA256 -LiteralPath (Join-Path $work $archive)).Hash
    if ((Get-Content -LiteralPath (Join-Path $work 'SHA256SUMS')) -notcontains "$sum  $archive") {
        throw "hookwright was not installed: $archive does not match its checksum"
    }
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    [IO.Compression.ZipFile]::ExtractToDirectory((Join-Path $work $archive), (Join-Path $work 'files'))
    [void][IO.Directory]::CreateDirectory($folder)
    [IO.File]::Copy((Join-Path $work 'files\hookwright.exe'), (Join-Path $folder 'hookwright.exe'), $true)
} finally {
    [IO.Directory]::Delete($work, $true)
}
Write-Output "hookwright is in $folder. To repair your hooks and keep them repaired, run:"
Write-Output "  & `"$folder\hookwright.exe`" install"
