// SPDX-License-Identifier: MIT
#include "archive/archive.h"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>

#include "archive/hex.h"

namespace rtl8196e {
namespace {

using nlohmann::json;

std::optional<std::vector<uint8_t>> from_hex(const json& node) {
    const auto* text = node.get_ptr<const std::string*>();
    if (text == nullptr || text->size() % 2 != 0) {
        return std::nullopt;
    }
    std::vector<uint8_t> bytes(text->size() / 2);
    const char* digits = text->data();
    for (uint8_t& byte : bytes) {
        if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
            return std::nullopt;
        }
        digits += 2;
    }
    return bytes;
}

}  // namespace

Archive::Archive(std::shared_ptr<json> root, bool restoring)
    : root_(std::move(root)), node_(root_.get()), restoring_(restoring) {}

Archive Archive::for_saving() {
    return {std::make_shared<json>(json::object()), false};
}

Archive Archive::for_restoring(const char* text) {
    return {std::make_shared<json>(json::parse(text)), true};
}

std::string Archive::text() const {
    return node_->dump();
}

void Archive::require(bool condition, const char* what) const {
    if (restoring_ && !condition) {
        throw std::runtime_error(std::string(name_) + " " + what);
    }
}

bool Archive::has(const char* name, bool present) const {
    return restoring_ ? node_->contains(name) : present;
}

Archive Archive::member(const char* name) {
    Archive inner = *this;
    inner.name_ = name;
    inner.require(has(name, true), "is missing");
    inner.node_ = &(*node_)[name];
    return inner;
}

Archive Archive::element(size_t index) {
    Archive inner = *this;
    inner.node_ = &(*node_)[index];
    return inner;
}

size_t Archive::size(size_t present) {
    if (!restoring_) {
        *node_ = json::array_t(present);
    }
    require(node_->is_array(), "is not a list");
    return node_->size();
}

uint64_t Archive::number(uint64_t present, uint64_t max) {
    if (!restoring_) {
        *node_ = present;
    }
    require(node_->is_number_unsigned() && node_->get<uint64_t>() <= max, "is out of range");
    return *node_;
}

size_t Archive::word(size_t present, const std::vector<const char*>& names) {
    if (!restoring_) {
        *node_ = names[present];
    }
    const auto found =
        std::find_if(names.begin(), names.end(), [&](const char* name) { return *node_ == name; });
    require(found != names.end(), "has an unknown value");
    return found - names.begin();
}

void Archive::bytes(const char* name, uint8_t* data, size_t length) {
    const Archive field = member(name);
    if (!restoring_) {
        *field.node_ = to_hex(data, length);
        return;
    }
    const auto bytes = from_hex(*field.node_).value_or(std::vector<uint8_t>{});
    field.require(bytes.size() == length, "has the wrong length");
    std::copy(bytes.begin(), bytes.end(), data);
}

void Archive::packed(const char* name, std::vector<uint8_t>& bytes) {
    const Archive field = member(name);
    if (!restoring_) {
        uLongf length = compressBound(bytes.size());
        std::vector<uint8_t> small(length);
        if (compress2(small.data(), &length, bytes.data(), bytes.size(), Z_BEST_SPEED) != Z_OK) {
            throw std::bad_alloc();
        }
        *field.node_ = to_hex(small.data(), length);
        return;
    }
    const auto small = from_hex(*field.node_).value_or(std::vector<uint8_t>{});
    uLongf length = bytes.size();
    const int status = uncompress(bytes.data(), &length, small.data(), small.size());
    field.require(status == Z_OK && length == bytes.size(), "is damaged");
}

// All the low bytes come first, and so on, which compresses better.
void Archive::packed(const char* name, std::vector<uint32_t>& words) {
    const size_t count = words.size();
    std::vector<uint8_t> planes(count * sizeof(uint32_t));
    for (size_t plane = 0; !restoring_ && plane < sizeof(uint32_t); ++plane) {
        for (size_t i = 0; i < count; ++i) {
            planes[plane * count + i] = words[i] >> 8 * plane;
        }
    }
    packed(name, planes);
    for (size_t i = 0; restoring_ && i < count; ++i) {
        words[i] = planes[i] | planes[count + i] << 8 | planes[2 * count + i] << 16 |
                   uint32_t{planes[3 * count + i]} << 24;
    }
}

}  // namespace rtl8196e
