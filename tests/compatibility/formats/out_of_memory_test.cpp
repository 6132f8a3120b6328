#include "catch.hpp"
#include "temp_folder.hpp"

#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <new>

namespace out_of_memory {

/// Reading it fails as an allocation would, if it holds `true`.
struct Hoard {
    bool is_too_large = false;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(is_too_large);
        if (Archive::is_loading::value && is_too_large) throw std::bad_alloc();
    }
};

class Vault : public sheaf::Actor {
    SHEAF_CLASS(Vault, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.field<&Self::hoard>("hoard"); }

public:
    Hoard hoard;
};

class Hangar : public sheaf::Actor {
    SHEAF_CLASS(Hangar, sheaf::Actor);

public:
    /// The first instance is the default object.
    Hangar() {
        static int count = 0;
        if (++count > 1) throw std::bad_alloc();
    }
};

class Amass : public sheaf::FeatureAction {
    SHEAF_CLASS(Amass, sheaf::FeatureAction);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.field<&Self::hoard>("hoard"); }

    sheaf::Result<void> on_activate() override { return {}; }

public:
    Hoard hoard;
};

SHEAF_MODULE(vaults, module) {
    module.add<Vault, Amass>();
}

TEST_CASE("Running out of memory while reading a level or a feature names the file") {
    const support::TempFolder folder;
    folder.write("levels/bank.toml", "format = 1\n[[actor]]\nname = 'vault'\nclass = 'Vault'\nhoard = true");
    folder.write("features/greed.toml", "format = 1\n[[action]]\nclass = 'Amass'\nhoard = true");
    const std::string level = (std::filesystem::path(folder.root()) / "levels" / "bank.toml").string();
    const std::string feature = (std::filesystem::path(folder.root()) / "features" / "greed.toml").string();
    sheaf::testing::Match match({.modules = {vaults_module()}, .content_dirs = {folder.root()}});

    CHECK(match.game().travel("bank").error() == level + ": there is not enough memory to read it");
    CHECK_THAT(match.game().subsystem<sheaf::FeatureManager>()->load("greed").error(),
               ContainsSubstring(feature + ": there is not enough memory to read it"));
}

SHEAF_MODULE(hangars, module) {
    module.add<Hangar>();
}

TEST_CASE("Running out of memory while building a level names the file") {
    const support::TempFolder folder;
    const std::string file = folder.write("port.toml", "format = 1\n[[actor]]\nname = 'a'\nclass = 'Hangar'");
    sheaf::Engine engine({.modules = {hangars_module()}});
    CHECK_THROWS_WITH(engine.open_level(*sheaf::load_level(engine, file)),
                      file + ": there is not enough memory to build the level");
}

}  // namespace out_of_memory
