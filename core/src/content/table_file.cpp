#include "content/table_file.hpp"

#include "content/content_search.hpp"
#include "content/name_resolver.hpp"
#include "content/node_reader.hpp"

#include <sheaf/core/detail/property.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

void with_location(const std::filesystem::path& file, FunctionRef<void()> read) {
    try {
        read();
    } catch (const FileError& error) {
        throw std::invalid_argument(located(file, error.line, error.what()));
    } catch (const std::bad_alloc&) {
        throw std::invalid_argument(located(file, 0, out_of_memory));
    }
}

std::uint64_t hash_value(const Value& value, std::uint64_t hash) {
    const auto add = [&]<class T>(const T& content) {
        if constexpr (std::is_same_v<T, Value::List>) {
            for (const Value& element : content) hash = hash_value(element, hash);
        } else if constexpr (std::is_same_v<T, Value::Record>) {
            for (const Value::Field& field : content) hash = hash_value(field.value, hash);
        } else if constexpr (std::is_same_v<T, std::string>) {
            hash = hash_text(canonical_text(content), hash);
        } else if constexpr (!std::is_same_v<T, std::monostate>) {
            hash = hash_text(fmt::to_string(content), hash);
        }
    };
    hash = hash_text("(", hash);
    std::visit(add, value.data);
    return hash_text(")", hash);
}

}  // namespace

TableFile::TableFile(std::filesystem::path file, TableData& table) : file_(std::move(file)), table_(&table) {
    with_location(file_, [&] {
        root_ = read_toml_file(file_);
        check_format(root_);
        for (const FileNode& item : root_.items) {
            if (item.key == "format") continue;
            if (item.kind != FileNode::Kind::table) {
                refuse(item.line, "{}: expected a row, as in [axe] with its values below, found {}", excerpt(item.key),
                       item.description());
            }
            if (!is_plain_name(item.key)) {
                refuse(item.line,
                       "{} cannot be a row's name, which has 1 to {} bytes and no slash or control character",
                       excerpt(item.key), max_name_bytes);
            }
            table.rows.push_back({&table, item.key, table.rows.size(), table.recipe.make_value()});
        }
        assert(std::ranges::is_sorted(table.rows, {}, &TableRow::name));
    });
}

void TableFile::read_values(const Engine& engine) const {
    with_location(file_, [&] {
        const ValueType& type = *table_->recipe.type;
        const NumberFormat any_number;
        NameResolver names(engine);
        // The checksum covers the values that the file leaves at their defaults, too.
        std::uint64_t checksum = hash_text(signature_of(type));
        auto row = table_->rows.begin();
        for (const FileNode& item : root_.items) {
            if (item.key == "format") continue;
            NodeReader in(item, any_number, names);
            type.read(in, row->value.get());
            in.finish(item.key);
            table_->canonical += fmt::format("  {} = {}\n", canonical_text(item.key), in.canonical());
            const void* value = row++->value.get();
            const auto by_path = [](const AnchorPtr& target) {
                return target.object() != nullptr ? Value{target.object()->path()} : Value{};
            };
            checksum = hash_value(to_value([&](ValueWriter& out) { type.write(out, value); }, by_path),
                                  hash_text(canonical_text(item.key), checksum));
        }
        table_->checksum = checksum;
        for (const auto& [line, warning] : names.warnings) engine.log().warn(located(file_, line, warning));
    });
}

}  // namespace sheaf::detail
