#include "proxy/bunch_reader.hpp"

#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>

namespace sheaf::detail {

void BunchReader::start_packet() {
    last_shape_.clear();
    last_open_ = {};
}

std::string BunchReader::read(BitReader& in, BunchForm form, const Block& actor, ProxyChannel* channel,
                              ReceivedBunch& bunch) {
    bunch_ = &bunch;
    channel_ = channel;
    bunch.clear();
    bunch.content.blocks.push_back(actor);

    bunch.content.repeats_shape = form == BunchForm::repeat;
    if (form == BunchForm::plain || form == BunchForm::repeat)
        read_plain_content(in, last_shape_, bunch.content);
    else
        read_body(in, form, bunch);
    if (!in.failed()) return {};
    return problem_.empty() ? "it sent a malformed bunch" : std::exchange(problem_, {});
}

void BunchReader::read_body(BitReader& in, BunchForm form, ReceivedBunch& bunch) {
    Content& content = bunch.content;
    if (form == BunchForm::sibling) {
        if (!last_open_.actor) return in.fail();
        bunch.header = {.open = true, .audience = last_open_.audience};
        content.spawn = last_open_.spawn;
        content.sibling_of = last_open_.actor;
    } else {
        bunch.header = read_bunch_header(in);
    }
    read_exports(in, bunch);
    read_content(in, bunch.header.open, *this, content);
    if (bunch.header.has_calls) read_calls(in, bunch);
    if (form != BunchForm::part && content.spawn && content.spawn->kind != SpawnKind::destroyed)
        last_open_ = {*content.spawn, content.blocks.front().guid, bunch.header.audience.value_or(0)};
}

void BunchReader::read_exports(BitReader& in, ReceivedBunch& bunch) {
    while (in.read_bool()) {
        const std::size_t first = bunch.exports.size();
        read_export(in, bunch.exports);
        if (bunch.exports.size() > limits::channels) in.fail();
        for (const Export& entry : std::span(bunch.exports).subspan(first)) {
            if (entry.guid == NetGuid::by_path()) in.fail();
            if (in.failed() || !entry.guid.is_static()) continue;
            problem_ = guids_.add_export(entry);
            if (!problem_.empty()) in.fail();
        }
    }
}

void BunchReader::read_calls(BitReader& in, ReceivedBunch& bunch) {
    CallSequence calls(bunch.content.blocks.front().guid);
    ReceivedBunch::ReceivedCall next;
    for (std::size_t start = in.position(); calls.read(in, next.call, next.sequence); start = in.position()) {
        next.bits = in.position() - start;
        bunch.calls.push_back(next);
        if (bunch.calls.size() > 4 * limits::queued_calls) in.fail();
    }
}

const Class* BunchReader::class_of_spawn(const Spawn& spawn) {
    const Object* object = guids_.find(spawn.type);
    const auto* type = cast<Class>(object);
    if (spawn.kind == SpawnKind::spawned) {
        type = object != nullptr && object == object->type().default_object() ? &object->type() : nullptr;
    }
    if (type == nullptr || !type->replicates() || type->derives_from<Actor>() == (spawn.kind == SpawnKind::subsystem)) {
        return unknown("opened a channel with " + guids_.describe(spawn.type) + ", which cannot head one");
    }
    return type;
}

const Class* BunchReader::class_of_block(const Block& block, const Content& earlier) {
    if (block.kind == BlockKind::create) {
        const auto* type = cast<Class>(guids_.find(block.class_guid));
        if (type != nullptr && type->replicates() && !type->derives_from<Actor>()) return type;
        return unknown("created a subobject of " + guids_.describe(block.class_guid) + ", which is no class for one");
    }
    if (block.kind == BlockKind::bind) return class_of_default_subobject(block.guid, earlier);
    const Replica* replica = channel_ != nullptr ? channel_->find(block.guid) : nullptr;
    return replica != nullptr ? &replica->layout->type
                              : unknown("updated " + guids_.describe(block.guid) + ", which is not on that channel");
}

const Class* BunchReader::class_of_default_subobject(NetGuid guid, const Content& earlier) {
    const Export* name = bunch_->find_name(guid, guids_);
    if (name == nullptr) return unknown("bound " + guids_.describe(guid) + " without naming it");
    // A bunch that binds a subobject is complete or creates its outer, so the outer has a block in it.
    const auto outer = std::ranges::find_if(earlier.blocks.rbegin(), earlier.blocks.rend(),
                                            [&](const Block& each) { return each.guid == name->outer; });
    if (outer != earlier.blocks.rend() && outer->type != nullptr) {
        for (const DefaultSubobject& entry : outer->type->info().default_subobjects) {
            if (entry.name == name->name) return engine_.find_class(entry.type.name);
        }
    }
    return unknown("bound the default subobject " + name->name + ", which its outer does not have here");
}

const Class* BunchReader::unknown(const std::string& what) {
    problem_ = "it " + what;
    return nullptr;
}

}  // namespace sheaf::detail
