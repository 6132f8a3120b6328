#pragma once

#include <sheaf/sheaf.hpp>

#include <cstdint>
#include <string>

namespace mint {

class Account : public sheaf::Actor {
    SHEAF_CLASS(Account, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().saved();
        type.property<&Self::balance>("balance").saved();
        type.property<&Self::entries>("entries").saved();
    }

public:
    sheaf::Replicated<int> balance = 0;
    sheaf::Replicated<int> entries = 0;
};

/// Money on its way to an account.
class Cheque : public sheaf::Actor {
    SHEAF_CLASS(Cheque, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.saved();
        type.field<&Self::amount>("amount").saved();
        type.field<&Self::payee>("payee").saved();
    }

public:
    int amount = 0;
    sheaf::Ref<Account> payee;
};

class Wallet : public sheaf::Actor {
    SHEAF_CLASS(Wallet, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().saved_with_player();
        type.property<&Self::cash>("cash").saved();
    }

public:
    sheaf::Replicated<int> cash = 0;
};

/// In the game's section, while the accounts are in the world's.
class Ledger : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Ledger, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    sheaf::Replicated<int> cheques = 0;

private:
    /// Gives `books balance after N`, with the number of cheques, or what is wrong.
    [[nodiscard]] std::string audit() const;
    [[nodiscard]] std::string edition() const;
};

/// With the setting `busy` it opens the accounts, and on each tick cashes the last tick's cheques and writes new ones.
class Teller : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Teller, sheaf::WorldSubsystem);

    void on_init() override;
    void trade() const;

    sheaf::Subscription timer_;
};

}  // namespace mint

SHEAF_DECLARE_MODULE(mint);
