#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace meshjury::test {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

/// Returns an uncompressed zip. A nonzero `claimed_size` is written as each part's uncompressed size.
inline std::string make_zip(const NamedTexts& parts, std::uint32_t claimed_size = 0) {
  const auto encode_little_endian = [](std::size_t value, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += static_cast<char>(value >> (8 * i));
    return text;
  };
  std::string body;
  std::string directory;
  for (const auto& [name, data] : parts) {
    std::uint32_t crc = ~0U;
    for (const unsigned char c : data) {
      crc ^= c;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320U : 0);
    }
    const std::string header = encode_little_endian(20, 2) + std::string(8, '\0') + encode_little_endian(~crc, 4) +
                               encode_little_endian(data.size(), 4) +
                               encode_little_endian(claimed_size != 0 ? claimed_size : data.size(), 4) +
                               encode_little_endian(name.size(), 4);
    directory.append("PK\1\2")
        .append(encode_little_endian(20, 2))
        .append(header)
        .append(10, '\0')
        .append(encode_little_endian(body.size(), 4))
        .append(name);
    body.append("PK\3\4").append(header).append(name).append(data);
  }
  return body + directory + "PK\5\6" + encode_little_endian(0, 4) + encode_little_endian(parts.size(), 2) +
         encode_little_endian(parts.size(), 2) + encode_little_endian(directory.size(), 4) +
         encode_little_endian(body.size(), 4) + encode_little_endian(0, 2);
}

/// Returns a workbook built from each sheet's name and <row> elements, and the <si> elements of its shared strings.
inline std::string make_workbook(const NamedTexts& sheets, const std::string& strings = {},
                                 std::uint32_t claimed_size = 0) {
  NamedTexts parts = {{"xl/sharedStrings.xml", "<sst>" + strings + "</sst>"}};
  std::string list;
  std::string relations = "<Relationship Id='s' Type='x/sharedStrings' Target='/xl/sharedStrings.xml'/>";
  for (const auto& [name, rows] : sheets) {
    list.append("<sheet name='").append(name).append("' r:id='").append(name).append("'/>");
    relations.append("<Relationship Id='").append(name).append("' Target='").append(name).append(".xml'/>");
    parts.emplace_back("xl/" + name + ".xml", "<worksheet><sheetData>" + rows + "</sheetData></worksheet>");
  }
  parts.emplace_back("xl/workbook.xml", "<workbook><sheets>" + list + "</sheets></workbook>");
  parts.emplace_back("xl/_rels/workbook.xml.rels", "<Relationships>" + relations + "</Relationships>");
  return make_zip(parts, claimed_size);
}

}  // namespace meshjury::test
