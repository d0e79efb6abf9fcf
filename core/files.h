#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace meshjury {

namespace fs = std::filesystem;

/// Throws InputError if the file cannot be read or is longer than `max_bytes`.
std::string read_file(const fs::path& path, std::uintmax_t max_bytes);

/// Writes a file atomically, creating missing directories. On failure, an existing file at `path` is unchanged.
void write_file(const fs::path& path, std::string_view bytes);
void write_file(const fs::path& path, std::string_view header, std::span<const std::byte> body);

/// Returns a new hidden path in `directory` for a file or directory that is still being written.
fs::path make_temporary_path(const fs::path& directory);

/// Throws if `error` is set. The message names `path` without its temporary components.
void check_write_error(const fs::path& path, std::error_code error);

/// Throws InputError if `output` is equivalent to one of `inputs`, or is an SQLite database, a directory, or a symlink
/// to a file with a different extension.
void validate_output_path(const fs::path& output, std::span<const fs::path> inputs);

/// Detects an SQLite file by its magic bytes or, since those may be corrupt, by its extension.
bool is_sqlite_file(const fs::path& path);

/// Returns the extension in lower case, including the dot.
std::string get_lowercase_extension(const fs::path& path);

/// Converts any `id` to a file name that cannot escape its directory. Distinct ids get distinct names, even on
/// case-insensitive file systems.
std::string make_safe_file_name(std::string_view id);

/// Returns MESHJURY_CACHE if it is set, or else a directory in the user's cache directory. It may not exist yet.
fs::path get_cache_directory();

}  // namespace meshjury
