#include "game/classes.hpp"

namespace sheaf::fuzz {
namespace {

Witness& witness_of(const Object& object) {
    return *object.engine().subsystem<Witness>();
}

void look_at(const Object* object) {
    if (object != nullptr) witness_of(*object).bytes_seen += object->path().size();
}

void look_into(const Parcel& parcel) {
    look_at(parcel.addressee.get());
    for (const Parcel& inner : parcel.inner) look_into(inner);
}

void expect(const Object& object, bool condition, std::string_view breach) {
    if (!condition) witness_of(object).breach = object.path() + ": " + std::string(breach);
}

void note_call_to_clients(const Object& object) {
    expect(object, object.caller() == nullptr, "a client made a call that only the server may");
}

/// `owned` is the actor that the caller must own, if any.
void note_call_to_server(const Object& object, const Actor* owned) {
    expect(object, object.has_authority(), "a server RPC ran on a client");
    const Connection* caller = object.caller();
    if (caller == nullptr) return;
    ++witness_of(object).calls[caller->player_name()];
    expect(object, owned == nullptr || owned->owning_connection() == caller, "a client made another's call");
}

/// Exists only on request.
class Customs : public Rule {
    SHEAF_CLASS(Customs, Rule);

    bool should_create(const Object& /*outer*/) const override { return false; }
};

class Umpire : public ManagerActor<Rule> {
    SHEAF_CLASS(Umpire, ManagerActor<Rule>);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

class Season : public GameInstanceSubsystem {
    SHEAF_CLASS(Season, GameInstanceSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.replicated().property<&Self::year_>("year"); }

    Replicated<int> year_ = 1;
};

class Lamp : public Component {
    SHEAF_CLASS(Lamp, Component);
    static void describe(ClassBuilder<Self>& type) { type.client_only(); }
};

class Stamp : public FeatureAction {
    SHEAF_CLASS(Stamp, FeatureAction);
    static void describe(ClassBuilder<Self>& type) {
        type.field<&Self::parcel_>("parcel").field<&Self::fails_>("fails");
    }

    Result<void> on_activate() override {
        look_into(parcel_);
        if (fails_) return Error{"it is out of ink"};
        return {};
    }

    Parcel parcel_;
    bool fails_ = false;
};

}  // namespace

void Tag::describe(ClassBuilder<Self>& type) {
    type.replicated().property<&Self::number>("number");
}

void Gear::describe(ClassBuilder<Self>& type) {
    type.replicated().default_subobject<&Self::tag>("tag").property<&Self::turns>("turns");
    type.multicast_rpc<&Self::ring>("ring").reliable();
    type.server_rpc<&Self::crank>("crank").reliable();
}

void Gear::ring(int /*times*/) {
    note_call_to_clients(*this);
}

void Gear::crank(int /*times*/) {
    note_call_to_server(*this, find_outer<Actor>());
}

void Crate::describe(ClassBuilder<Self>& type) {
    type.replicated().default_subobject<&Self::gear>("gear");
    type.property<&Self::open>("open");
    type.property<&Self::count>("count");
    type.property<&Self::level>("level").range(-5, 20);
    type.property<&Self::serial>("serial").initial_only();
    type.property<&Self::heat>("heat").precision(0.1);
    type.property<&Self::mass>("mass");
    type.property<&Self::drift>("drift").range(-1, 1).bits(10);
    type.property<&Self::grade>("grade");
    type.property<&Self::secret>("secret").owner_only();
    type.property<&Self::rumour>("rumour").skip_owner();
    type.property<&Self::plan>("plan").group_only();
    type.property<&Self::dues>("dues").group_only("guild").and_owner();
    type.property<&Self::target>("target").on_rep<&Self::on_target>();
    type.property<&Self::parcel>("parcel").on_rep<&Self::on_parcel>();
    type.property<&Self::labels>("labels")
        .on_added<&Self::on_label>()
        .on_changed<&Self::on_label_changed>()
        .on_removed<&Self::on_label>();
    type.property<&Self::neighbours>("neighbours").on_added<&Self::on_neighbour>().on_removed<&Self::on_neighbour>();
    type.field<&Self::porter>("porter").field<&Self::kind>("kind").field<&Self::shelf>("shelf");

    type.multicast_rpc<&Self::shout>("shout").reliable();
    type.multicast_rpc<&Self::blink>("blink");
    type.client_rpc<&Self::deliver>("deliver").reliable();
    type.server_rpc<&Self::order>("order").reliable().validate<&Self::is_valid_order>();
    type.server_rpc<&Self::steer>("steer");
    type.server_rpc<&Self::post>("post").reliable().open_to_all();
    type.server_request<&Self::weigh>("weigh").validate<&Self::is_valid_order>();
}

void Crate::shout(const std::string& /*words*/, const Ref<Object>& at) {
    note_call_to_clients(*this);
    look_at(at.get());
}

void Crate::blink(int /*times*/) {
    note_call_to_clients(*this);
}

void Crate::deliver(const Parcel& sent) {
    note_call_to_clients(*this);
    look_into(sent);
}

void Crate::order(int amount) {
    note_call_to_server(*this, this);
    expect(*this, is_valid_order(amount), "a call got past its validator");
}

void Crate::steer(const Vec3& /*towards*/) {
    note_call_to_server(*this, this);
}

void Crate::post(const Parcel& sent, const Ref<Object>& with) {
    note_call_to_server(*this, relevance() == Relevance::owner_only() ? this : nullptr);
    look_into(sent);
    look_at(with.get());
}

Result<Parcel> Crate::weigh(int amount) {
    order(amount);
    if (amount == 0) return Error{"it is empty"};
    return full_parcel(*this);
}

void Crate::on_target() const {
    look_at(target.get().get());
}

void Crate::on_parcel(const Parcel& previous) const {
    look_into(previous);
    look_into(*parcel);
}

void Crate::on_label(std::size_t index, const Label& label) {
    witness_of(*this).bytes_seen += index + label.text.size();
}

void Crate::on_label_changed(std::size_t index, const Label& label, const Label& previous) {
    on_label(index, label);
    on_label(index, previous);
}

void Crate::on_neighbour(int /*side*/, const Ref<Crate>& neighbour) {
    if (neighbour) look_at(neighbour->gear.get());
}

void Crate::on_begin_play() {
    ComponentManager::add_receiver(*this);
    look_at(owner());
    look_at(kind.get());
}

void Crate::on_end_play(EndPlayReason /*reason*/) {
    for (const Component* component : components()) look_at(component);
}

void Crate::on_subobject_created_from_replication(Object& subobject) {
    look_at(&subobject);
}

void Crate::on_subobject_destroyed_from_replication(Object& subobject) {
    look_at(&subobject);
}

void Rule::describe(ClassBuilder<Self>& type) {
    type.abstract().replicated().property<&Self::total>("total").range(0, 1000);
}

Rule::~Rule() {
    if (witness_) witness_->breach = "a subsystem was freed without its uninit";
}

void Rule::on_init() {
    expect(*this, !witness_, "it was initialised twice");
    witness_ = witness_of(*this);
}

void Rule::on_uninit() {
    expect(*this, witness_ != nullptr, "it was uninitialised without an init");
    witness_ = nullptr;
}

void Weather::describe(ClassBuilder<Self>& type) {
    type.replicated().property<&Self::wind>("wind");
    type.server_rpc<&Self::vote>("vote").open_to_all();
}

void Weather::vote(bool /*for_rain*/) {
    note_call_to_server(*this, nullptr);
}

SHEAF_MODULE(depot, module) {
    module.add<Witness, Tag, Gear, Lamp, Crate, Stamp>();
    module.add<Rule, Score, Customs, Referee, Umpire, Weather, Season>();
}

}  // namespace sheaf::fuzz
