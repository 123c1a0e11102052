// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace rtl8196e {

/// Saves state as JSON of named fields, or restores it: one `transfer` function does both.
///
/// The names are a file format. Restoring throws std::runtime_error, naming the field, for a value
/// that is missing or out of range, and leaves the state half changed.
class Archive {
  public:
    static Archive for_saving();
    static Archive for_restoring(const char* text);
    [[nodiscard]] std::string text() const;
    [[nodiscard]] bool is_restoring() const { return restoring_; }

    /// Fails a restore unless `condition` holds.
    void require(bool condition, const char* what) const;

    /// A number, or a structure that has a `transfer` of its own or beside it.
    template <typename Value>
    void operator()(const char* name, Value& value) {
        Archive field = member(name);
        field.any(value, 0);
    }

    /// An enumeration, by the names of its values.
    template <typename Value, typename Names>
    void choice(const char* name, Value& value, const Names& names) {
        value = static_cast<Value>(
            member(name).word(static_cast<size_t>(value), {std::begin(names), std::end(names)}));
    }

    void bytes(const char* name, uint8_t* data, size_t length);
    /// Many numbers, compressed. Their count must be known.
    void packed(const char* name, std::vector<uint32_t>& words);
    void packed(const char* name, std::vector<uint8_t>& bytes);

    /// One field of many items, compressed. `field` gives a reference to a number.
    template <typename Items, typename Field>
    void column(const char* name, Items& items, Field field) {
        std::vector<uint32_t> words;
        words.reserve(items.size());
        for (auto& item : items) {
            words.push_back(field(item));
        }
        packed(name, words);
        auto word = words.begin();
        for (auto& item : items) {
            field(item) = *word++;
        }
    }

    /// A container whose size is fixed. `each` gets an archive and an item.
    template <typename Items, typename Each>
    void each(const char* name, Items& items, Each each) {
        Archive list = member(name);
        list.require(list.size(items.size()) == items.size(), "has the wrong length");
        list.elements(items, each);
    }
    template <typename Items>
    void each(const char* name, Items& items) {
        each(name, items, [](Archive& archive, auto& item) { archive.any(item, 0); });
    }

    /// A container that takes the saved size.
    template <typename Items, typename Each>
    void list(const char* name, Items& items, size_t max_size, Each each) {
        Archive list = member(name);
        const size_t size = list.size(items.size());
        list.require(size <= max_size, "is too long");
        if (restoring_) {
            items.clear();
        }
        items.resize(size);
        list.elements(items, each);
    }
    template <typename Items>
    void list(const char* name, Items& items, size_t max_size) {
        list(name, items, max_size, [](Archive& archive, auto& item) { archive.any(item, 0); });
    }

    /// Whether the field exists: `present` when saving, and the file's word when restoring.
    [[nodiscard]] bool has(const char* name, bool present) const;
    Archive member(const char* name);

  private:
    Archive(std::shared_ptr<nlohmann::json> root, bool restoring);

    Archive element(size_t index);
    size_t size(size_t present);
    uint64_t number(uint64_t present, uint64_t max);
    size_t word(size_t present, const std::vector<const char*>& names);

    template <typename Items, typename Each>
    void elements(Items& items, Each each) {
        size_t index = 0;
        for (auto& item : items) {
            Archive one = element(index++);
            each(one, item);
        }
    }

    template <typename Value>
    std::enable_if_t<std::is_unsigned_v<Value>> any(Value& value, int /*preferred*/) {
        value = static_cast<Value>(number(value, static_cast<Value>(UINT64_MAX)));
    }
    template <typename Value>
    auto any(Value& value, int /*preferred*/) -> decltype(value.transfer(*this)) {
        value.transfer(*this);
    }
    template <typename Value>
    void any(Value& value, ...) {
        transfer(*this, value);
    }

    std::shared_ptr<nlohmann::json> root_;
    nlohmann::json* node_;
    const char* name_ = "the state";
    bool restoring_;
};

}  // namespace rtl8196e
