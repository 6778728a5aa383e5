#include "core/text/builtin_word_lists.hpp"

#include <algorithm>
#include <array>

namespace connotation {
namespace {

constexpr auto kWordLists = std::to_array<BuiltinWordLists>({
    // The pattern "*n't" also matches the "n't" of pre-tokenized text such as "do n't".
    {"en",
     "not no never none nobody nothing nowhere neither nor without cannot hardly barely scarcely "
     "*n't aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt mustnt neednt "
     "shouldnt wasnt werent wont wouldnt",
     "but yet however nevertheless nonetheless although though"},
    {"ar", "لا ولا فلا لم ولم لن ولن ليس وليس ليست لست لسنا ليسوا غير بدون دون بلا مش مو مافي ماهو",
     "لكن ولكن لكنه لكنها لكني لكنني ولكنه ولكنها بل رغم بس"},
    {"de",
     "nicht nichts nix nie niemals niemand nirgends nirgendwo kein keine keinem keinen keiner "
     "keines keins keineswegs keinesfalls weder ohne kaum",
     "aber jedoch sondern allerdings dennoch trotzdem obwohl"},
    {"es", "no ni nunca jamás jamas nada nadie ningún ningun ninguna ninguno tampoco sin apenas",
     "pero sino aunque"},
    // "ne" is omitted: informal French drops it, and "ne ... pas" would count as two negations.
    {"fr", "pas jamais rien aucun aucune aucunement nullement guère ni sans non",
     "mais cependant pourtant toutefois néanmoins quoique"},
    {"it", "non né mai nessuno nessuna nessun niente nulla neanche nemmeno neppure senza",
     "ma però tuttavia eppure sebbene benché"},
    {"ja", "ない", "しかし でも けど けれど"},
    {"nl", "niet geen nooit niets niks niemand nergens noch zonder nauwelijks",
     "maar echter toch hoewel desondanks"},
    {"pt", "não nao nunca jamais nada ninguém nenhum nenhuma nem sem tampouco",
     "mas porém contudo todavia entretanto embora"},
    {"ru", "не нет ни никогда ничего ничто никто нигде никак нельзя без", "но однако зато хотя"},
    {"th", "ไม่ ไม่มี ไม่ใช่ มิ ไร้ อย่า", "แต่ ทว่า แม้"},
    {"tr", "değil* yok yoktu yoktur hiç hiçbir asla hayır", "ama fakat ancak lakin oysa rağmen"},
    {"zh",
     "不 没 沒 没有 沒有 不是 不会 不會 不能 不太 不要 不再 别 別 未 无 無 毫无 从不 并不 并非",
     "但 但是 可是 不过 不過 然而 却 卻 只是"},
});

}  // namespace

BuiltinWordLists get_builtin_word_lists(std::string_view language) {
  const auto* found = std::find_if(kWordLists.begin(), kWordLists.end(),
                                   [&](const auto& lists) { return lists.language == language; });
  return found == kWordLists.end() ? BuiltinWordLists{language, {}, {}} : *found;
}

}  // namespace connotation
