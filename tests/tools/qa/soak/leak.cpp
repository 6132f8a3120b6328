// A module that keeps some memory for every player who has ever joined.

#include <sheaf/sheaf.hpp>

#include <array>
#include <list>

namespace leak {

class GuestBook : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(GuestBook, sheaf::GameInstanceSubsystem);

    void on_init() override {
        game_instance()->logged_in.subscribe(*this, [this](sheaf::Connection& /*player*/) { pages_.emplace_back(); });
    }

    std::list<std::array<char, 8192>> pages_;
};

}  // namespace leak

SHEAF_MODULE(leak, module) {
    module.add<leak::GuestBook>();
}
