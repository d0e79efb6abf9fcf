#pragma once

// Paths in output that is meant to be shared. An absolute path reveals the user's name and directory layout.

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace meshjury {

/// Returns whether `text` starts as an absolute POSIX or Windows path does, on any platform.
bool starts_with_root(std::string_view text);

/// Returns `path` from `min_offset` on or, if that is later, from behind the last user directory in it: the component
/// after home, Users or media, or one that has the name of the current user's home directory.
std::string remove_home_directory(std::string_view path, std::size_t min_offset = 0);

/// Returns `path` relative to the absolute `base_directory`; a relative `path` is unchanged. If the way there leads
/// through the root or into a user directory, only the part below that is returned.
std::string format_shared_path(const std::filesystem::path& path, const std::filesystem::path& base_directory);

/// Returns `message` with each path that starts with one of `directories` made relative to it, and each other absolute
/// path reduced to its file name. For messages that were composed elsewhere, such as those of exceptions.
std::string remove_directories(std::string_view message, std::span<const std::filesystem::path> directories);
void remove_directories(std::vector<std::string>& messages, std::span<const std::filesystem::path> directories);

}  // namespace meshjury
