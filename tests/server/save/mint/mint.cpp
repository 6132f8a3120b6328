#include "mint.hpp"

namespace mint {
namespace {

constexpr int account_count = 200;
constexpr int opening_balance = 1000;
constexpr int cheques_per_tick = 10;

}  // namespace

void Ledger::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().property<&Self::cheques>("cheques").saved();
    type.command<&Self::audit>("audit");
    type.command<&Self::edition>("edition");
}

std::string Ledger::audit() const {
    const sheaf::World& world = *game_instance()->current_world();
    int money = 0;
    int entries = 0;
    for (const Account* account : world.actors<Account>()) {
        money += account->balance;
        entries += account->entries;
    }
    for (const Cheque* cheque : world.actors<Cheque>()) money += cheque->payee ? cheque->amount : 0;
    if (money == account_count * opening_balance && entries == cheques)
        return "books balance after " + std::to_string(entries);
    return "books are wrong: " + std::to_string(money) + " in money, and " + std::to_string(entries) + " entries for " +
           std::to_string(cheques) + " cheques";
}

std::string Ledger::edition() const {
    return "edition " + std::to_string(MINT_EDITION) + " after " + std::to_string(cheques);
}

void Teller::on_init() {
    if (!engine().setting("busy")) return;
    // A torn save that had lost all its accounts must not pass for a new one.
    if (!find_subsystem<Ledger>()->is_restored()) {
        for (int count = 0; count < account_count; ++count) world()->spawn<Account>().balance = opening_balance;
    }
    timer_ = set_repeating_timer(1ms, [this] { trade(); });
}

void Teller::trade() const {
    for (Cheque* cheque : world()->actors<Cheque>()) {
        cheque->payee->balance += cheque->amount;
        cheque->destroy();
    }
    const std::vector<Account*> accounts = world()->actors<Account>();
    Ledger& ledger = *find_subsystem<Ledger>();
    for (int count = 0; count < cheques_per_tick; ++count) {
        ledger.cheques += 1;
        const auto number = static_cast<std::size_t>(ledger.cheques.get());
        Account& payer = *accounts.at(number * 37 % accounts.size());
        auto& cheque = world()->spawn<Cheque>();
        cheque.amount = 1 + ledger.cheques % 7;
        cheque.payee = accounts.at(number * 101 % accounts.size());
        payer.balance -= cheque.amount;
        payer.entries += 1;
    }
}

}  // namespace mint

SHEAF_MODULE(mint, module) {
    module.add<mint::Account, mint::Cheque, mint::Wallet, mint::Ledger, mint::Teller>();
}
