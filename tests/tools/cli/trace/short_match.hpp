#pragma once

namespace trace_tests {

/// Packet 1 opens an actor and is acked; packet 2 is lost; packet 3 makes up for it, and creates a third subobject.
inline constexpr const char* short_server_trace =
    R"({"type":"header","format":1,"role":"authority","tick_rate":30}
{"type":"connection","tick":0,"conn":1,"name":"ada","state":"joined"}
{"type":"bunch","tick":1,"dir":"send","conn":1,"packet":1,"channel":0,"actor":4,"bits":90,"open":true,)"
    R"("exports":[{"guid":3,"outer":0,"name":"arena"},{"guid":5,"outer":3,"name":"Default__Pawn"},)"
    R"({"guid":7,"outer":3,"name":"yard"}],"archetype":5,"level":7,)"
    R"("blocks":[{"guid":4,"class":"Pawn","properties":{"health":100}},)"
    R"({"guid":6,"class":"Bag","created":true,"actor_is_outer":true},)"
    R"({"guid":8,"class":"Coin","created":true,"actor_is_outer":false,"outer":6}]}
{"type":"packet","tick":1,"dir":"send","conn":1,"packet":1,"bytes":13,"overhead":14}
{"type":"event","tick":2,"event":"packet_acked","conn":1,"packet":1}
{"type":"bunch","tick":2,"dir":"send","conn":1,"packet":2,"channel":0,"actor":4,"bits":12,)"
    R"("blocks":[{"guid":4,"class":"Pawn","properties":{"health":75}}],"hex":"b104",)"
    R"("spans":[{"offset":0,"bits":4,"what":"header"},{"offset":4,"bits":8,"what":"field","guid":4,"name":"health"}]}
{"type":"packet","tick":2,"dir":"send","conn":1,"packet":2,"bytes":3,"overhead":12}
{"type":"event","tick":5,"event":"packet_lost","conn":1,"packet":2}
{"type":"bunch","tick":5,"dir":"send","conn":1,"packet":3,"channel":0,"actor":4,"bits":30,)"
    R"("blocks":[{"guid":4,"class":"Pawn","properties":{"health":70}},)"
    R"({"guid":10,"class":"Gem","created":true,"actor_is_outer":false,"outer":8}]}
{"type":"packet","tick":5,"dir":"send","conn":1,"packet":3,"bytes":5,"overhead":10}
)";

}  // namespace trace_tests
