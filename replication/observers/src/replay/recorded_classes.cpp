#include "replay/recorded_classes.hpp"

#include "replay/replay_format.hpp"
#include "replay/stored_value.hpp"

#include <sheaf/core/detail/type_writer.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/replication/detail/world_guids.hpp>
#include <sheaf/replication/limits.hpp>

#include <sheaf/core/detail/tables.hpp>

#include <algorithm>

namespace sheaf::detail::replay {
namespace {

std::vector<RecordedClass::Member> read_members(ByteReader& in) {
    std::vector<RecordedClass::Member> members;
    for (std::size_t left = in.count(); left > 0 && !in.failed(); --left)
        members.push_back({std::string(in.text()), std::string(in.text())});
    return members;
}

std::string type_of_member(const Property& property, Signer sign) {
    return stored_type(property, sign);
}

std::string type_of_member(const Rpc& rpc, Signer sign) {
    return sign(*rpc.type);
}

/// Sets the member's index, or gives why it has none.
template <class Described>
std::string match_member(RecordedClass::Member& member, const std::vector<Described>& candidates) {
    member.index.reset();
    const auto found = std::ranges::find(candidates, member.name, &Described::name);
    if (found == candidates.end()) return "the game does not have it";
    const std::string type = type_of_member(*found, signature_of);
    if (type != member.type && type_of_member(*found, shallow_signature_of) != member.type)
        return "it was recorded as " + member.type + ", and is " + type + " here";
    member.index = static_cast<std::size_t>(found - candidates.begin());
    return {};
}

}  // namespace

void RecordedClasses::read_definition(ByteReader& in) {
    const std::uint64_t number = in.natural();
    classes_[number] = {std::string(in.text()), read_members(in), read_members(in)};
}

void RecordedClasses::forget_matches() {
    for (auto& [number, recorded] : classes_) recorded.is_looked_up = false;
}

const RecordedClass& RecordedClasses::read_class(ByteReader& in) {
    const std::uint64_t number = in.natural();
    if (number == no_class) return none_;
    const auto found = classes_.find(number);
    if (found == classes_.end()) {
        in.fail();
        return none_;
    }
    if (!std::exchange(found->second.is_looked_up, true)) look_up(found->second);
    return found->second;
}

void RecordedClasses::look_up(RecordedClass& recorded) {
    const Class* type = engine_.find_class(recorded.name);
    const bool is_usable = type != nullptr && type->replicates() && !type->is_abstract() && type->can_exist_here();
    recorded.type = is_usable ? type : nullptr;
    if (!is_usable) {
        return mismatches_.skip("the class " + recorded.name,
                                type == nullptr ? "the game does not have it" : "it cannot replicate any more");
    }
    for (RecordedClass::Member& property : recorded.properties) {
        const std::string why = match_member(property, type->info().properties);
        if (!why.empty()) mismatches_.skip("the property " + recorded.name + "." + property.name, why);
    }
    // An RPC is worth a warning only if the replay has a call of it.
    for (RecordedClass::Member& rpc : recorded.rpcs) match_member(rpc, type->info().rpcs);
}

void RecordedClasses::read_fields(ByteReader& in, const RecordedClass& recorded, std::vector<Field>* fields) {
    std::uint64_t previous = 0;
    while (const std::uint64_t number = in.natural()) {
        const std::string_view bytes = in.text();
        if (number <= std::exchange(previous, number) || number > recorded.properties.size()) return in.fail();
        const RecordedClass::Member& member = recorded.properties[static_cast<std::size_t>(number - 1)];
        if (fields == nullptr || recorded.type == nullptr || !member.index) continue;

        Field field{*member.index};
        if (load_field(bytes, recorded.type->info().properties[field.index], field))
            fields->push_back(std::move(field));
        else
            mismatches_.skip("values of " + recorded.name + "." + member.name, "the game cannot read them");
    }
}

std::optional<Call> RecordedClasses::read_call(ByteReader& in, const RecordedClass& recorded) {
    const std::uint64_t number = in.natural();
    const std::string_view bytes = in.text();
    if (number >= recorded.rpcs.size()) in.fail();
    if (in.failed() || recorded.type == nullptr) return std::nullopt;

    const RecordedClass::Member& member = recorded.rpcs[static_cast<std::size_t>(number)];
    const std::vector<Rpc>& rpcs = recorded.type->info().rpcs;
    if (member.index && rpcs[*member.index].kind != RpcKind::server) {
        Call call{.rpc = *member.index};
        if (load_blob(bytes, *rpcs[call.rpc].type, call.arguments)) return call;
    }
    mismatches_.skip("calls of " + recorded.name + "." + member.name,
                     "the game has no such RPC for clients that takes " + member.type);
    return std::nullopt;
}

bool RecordedClasses::load_field(std::string_view bytes, const Property& property, Field& field) {
    if (property.is_container()) return load_edit(bytes, property, field.edit);
    if (property.kind == PropertyKind::blob)
        return load_blob(bytes, *property.type, field.blob, property.inner_formats);
    bool is_loaded = false;
    property.type->with_temporary([&](void* value) {
        is_loaded = load(bytes, *property.type, value);
        property.quantiser->quantise(value, field.number.lanes.data());
    });
    return is_loaded;
}

bool RecordedClasses::load_edit(std::string_view bytes, const Property& property, ContainerEdit& edit) {
    ByteReader in(bytes);
    edit.replace = in.choice(true);
    for (std::optional<std::uint64_t> previous; !in.at_end();) {
        const std::uint64_t id = in.natural();
        if (std::exchange(previous, id) >= id || edit.set.size() > limits::container_elements) return false;
        if (!in.choice(true)) {
            edit.removed.push_back(id);
            continue;
        }
        ElementUpdate& element = edit.set.emplace_back(ElementUpdate{{id, in.integer()}});
        if (!load_blob(in.text(), *property.type, element.value, property.inner_formats)) return false;
    }
    return !in.failed();
}

bool RecordedClasses::load_blob(std::string_view bytes, const ValueType& type, Blob& blob, InnerFormats formats) {
    bool is_loaded = false;
    type.with_temporary([&](void* value) {
        is_loaded = load(bytes, type, value);
        if (is_loaded)
            blob = encoder_.encode(type, value, [](const AnchorPtr& target) { return guid_of(target); }, formats);
    });
    return is_loaded;
}

bool RecordedClasses::load(std::string_view bytes, const ValueType& type, void* value) {
    return load_value(bytes, type, value, [this](const std::type_info& row_type, std::string_view path) {
        return find_row(row_type, path);
    });
}

const TableRow* RecordedClasses::find_row(const std::type_info& type, std::string_view path) {
    // A failed search looks for a near miss among all rows, which is too slow to repeat for each value.
    const std::size_t slash = path.find('/');
    const TableData* table = slash != std::string_view::npos ? tables_of(engine_).find(path.substr(0, slash)) : nullptr;
    if (table != nullptr && table->find(path.substr(slash + 1)) != nullptr) {
        if (const Result<const TableRow*> row = detail::find_row(engine_, type, path)) return *row;
    }
    mismatches_.skip("the row " + std::string(path), "the game does not have it, so it reads as none");
    return nullptr;
}

}  // namespace sheaf::detail::replay
