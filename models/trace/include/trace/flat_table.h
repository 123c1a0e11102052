// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace rtl8196e::trace {

/// Three words, of which `third` is never 0.
struct Key {
    uint32_t first = 0;
    uint32_t second = 0;
    uint32_t third = 0;

    bool operator==(const Key& other) const {
        return ((first ^ other.first) | (second ^ other.second) | (third ^ other.third)) == 0;
    }
};

/// A hash table that is looked up for every block of guest code, so a hit costs one cache line.
template <typename Value>
class FlatTable {
  public:
    struct Entry {
        Key key;
        Value value{};
    };

    /// The key's entry, or the empty one where it would go.
    Entry& slot(const Key& key) {
        size_t index = home(key);
        while (!(entries_[index].key == key) && entries_[index].key.third != 0) {
            index = (index + 1) & (entries_.size() - 1);
        }
        return entries_[index];
    }

    void prefetch(const Key& key) const { __builtin_prefetch(&entries_[home(key)]); }

    Value& operator[](const Key& key) {
        Entry& entry = slot(key);
        return entry.key.third != 0 ? entry.value : insert(key);
    }

    template <typename Visit>
    void for_each(Visit visit) const {
        for (const Entry& entry : entries_) {
            if (entry.key.third != 0) {
                visit(entry.key, entry.value);
            }
        }
    }

  private:
    static constexpr unsigned kInitialBits = 10;

    [[nodiscard]] size_t home(const Key& key) const {
        constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
        constexpr uint64_t kSpreadThird = 0xbf58476d1ce4e5b9;
        return ((uint64_t{key.first} << 32 | key.second) * kSpread + key.third * kSpreadThird) >>
               shift_;
    }

    [[gnu::noinline]] Value& insert(const Key& key) {
        if (++size_ > entries_.size() / 2) {
            std::vector<Entry> old(2 * entries_.size());
            std::swap(old, entries_);
            --shift_;
            for (const Entry& entry : old) {
                if (entry.key.third != 0) {
                    slot(entry.key) = entry;
                }
            }
        }
        Entry& entry = slot(key);
        entry.key = key;
        return entry.value;
    }

    std::vector<Entry> entries_ = std::vector<Entry>(1 << kInitialBits);
    unsigned shift_ = 64 - kInitialBits;
    size_t size_ = 0;
};

}  // namespace rtl8196e::trace
