import pandas as pd
import pytest

from personfit.survey.column import Column
from personfit.survey.proposals.answers import answers_in
from personfit.survey.vocabulary import means_no_answer, places_of


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Very unlikely|Unlikely|Neutral|Likely|Very likely",
        "Very dissatisfied|Dissatisfied|Satisfied|Very satisfied",
        "Never|Almost never|Sometimes|Fairly often|Very often",
        "Not at all|Several days|More than half the days|Nearly every day",
        "Very slightly or not at all|A little|Moderately|Quite a bit|Extremely",
        "A1|A2|A3",
        "--|-|0|+|++",
        "None|Mild|Moderate|Severe|Very severe",
        "None of the time|A little of the time|Some of the time|Most of the time|All of the time",
        "Never|Monthly|Weekly|Daily",
        "Not true|Somewhat true|Certainly true",
        "Very low|Low|Medium|High|Very high",
        "Poor|Fair|Good|Very good|Excellent",
        "Disagree a lot|Disagree a little|Agree a little|Agree a lot",
        "1 - Never|2|3|4 - Always",
        "Not sensitive 1|2|3|Very sensitive 10",
        "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Totalmente de acuerdo",
        "Nunca|Casi nunca|A veces|Casi siempre|Siempre",
        "Discordo totalmente|Discordo parcialmente|Indiferente|Concordo parcialmente|Concordo totalmente",
        "Pas du tout d'accord|Plutôt pas d'accord|Ni d'accord ni pas d'accord|Plutôt d'accord|Tout à fait d'accord",
        "Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu",
        "Trifft gar nicht zu|Trifft eher nicht zu|Trifft eher zu|Trifft völlig zu",
        "Helemaal mee oneens|Mee oneens|Neutraal|Mee eens|Helemaal mee eens",
        "Nooit|Zelden|Soms|Vaak|Altijd",
        "Don't use at all|Less Often|Every Few Weeks|A Few Times a Week|About Once a Day|Several Times a Day",
        "Never|Less than once a month|Once or twice a month|Weekly|2-3 times per week|Almost every day|Every day",
        "A few times a year|Once every 2 months|Monthly|Once a week|More than once a week|Daily|Almost constantly",
        "Very atypical|Atypical|Neutral|Typical|Very typical",
        "Very abnormal|Abnormal|Normal|Very normal",
        "-2 disagree|-1 rather not|0 neutral|+1 rather|+2 agree",
        "非常不同意|比较不同意|一般|比较同意|非常同意",
        "完全不符合|不太符合|不确定|比较符合|完全符合",
        "很不满意|不满意|一般|满意|很满意",
        "非常不同意|不同意|普通|同意|非常同意",
        "A.非常不同意|B.不同意|C.一般|D.同意|E.非常同意",
        "从不|很少|有时|经常|总是",
        "全くそう思わない|あまりそう思わない|どちらともいえない|ややそう思う|とてもそう思う",
        "そう思わない|どちらかといえばそう思わない|どちらかといえばそう思う|そう思う",
        "まったくあてはまらない|あてはまらない|あてはまる|非常にあてはまる",
        "不満|やや不満|普通|やや満足|満足",
        "Kesinlikle katılmıyorum|Katılmıyorum|Kararsızım|Katılıyorum|Kesinlikle katılıyorum",
        "HİÇ KATILMIYORUM|KATILMIYORUM|KISMEN KATILIYORUM|KATILIYORUM|TAMAMEN KATILIYORUM",
        "Hiç memnun değilim|Memnun değilim|Memnunum|Çok memnunum",
        "Hiçbir zaman|Nadiren|Bazen|Sık sık|Her zaman",
        "Zdecydowanie się nie zgadzam|Raczej się nie zgadzam|Ani się zgadzam, a"
        "ni nie|Raczej się zgadzam|Zdecydowanie się zgadzam",
        "Zdecydowanie nie|Nie|Raczej nie|Raczej tak|Tak|Zdecydowanie tak",
        "Nigdy|Rzadko|Czasami|Często|Zawsze",
        "Fortemente in disaccordo|In disaccordo|Né d'accordo né in disaccordo|D'accordo|Fortemente d'accordo",
        "Per niente|Poco|Abbastanza|Molto|Moltissimo",
        "Mai|Raramente|Qualche volta|Spesso|Sempre",
        "Sangat tidak setuju|Tidak setuju|Kurang setuju|Setuju|Sangat setuju",
        "Sangat tidak sesuai|Tidak sesuai|Ragu-ragu|Sesuai|Sangat sesuai",
        "Tidak pernah|Jarang|Kadang-kadang|Sering|Selalu",
        "Совершенно не согласен|Скорее не согласен|Нейтрально|Скорее согласен|Полностью согласен",
        "Нет|Скорее нет|Скорее да|Да",
        "Никогда|Редко|Иногда|Часто|Всегда",
        "لا أوافق بشدة|لا أوافق|محايد|أوافق|أوافق بشدة",
        "غير موافق بشدة|غير موافق|محايد|موافق|موافق بشدة",
        "أبداً|نادراً|أحياناً|غالباً|دائماً",
        "Instämmer inte alls|Instämmer inte|Varken eller|Instämmer delvis|Instämmer helt",
        "Mycket missnöjd|Ganska missnöjd|Ganska nöjd|Mycket nöjd",
        "Helt uenig|Litt uenig|Verken enig eller uenig|Litt enig|Helt enig",
        "Meget utilfreds|Utilfreds|Hverken eller|Tilfreds|Meget tilfreds",
        "Aldri|Sjelden|Av og til|Ofte|Alltid",
    ],
)
def test_answer_words_are_put_in_order(scale):
    words = scale.split("|")
    places = places_of(sorted(words))
    assert sorted(places, key=places.get) == words
    assert not answers_in([Column.of("q", pd.Series(words))]).absent


def test_an_end_of_a_scale_is_not_taken_for_no_answer():
    assert all(
        map(means_no_answer, ["N/A", "Don't know", "Prefer not to say", "Weiß nicht", "No lo sé", "Does not apply"])
    )
    assert not any(map(means_no_answer, ["Does not apply at all", "Very unsure", "None", "No"]))


@pytest.mark.parametrize(
    "answer",
    ["不知道", "わからない", "Fikrim yok", "Nie wiem", "Non so", "Tidak tahu", "Не знаю", "لا أعرف", "Vet ikke"],
)
def test_dont_know_is_no_answer_in_every_language(answer):
    assert means_no_answer(answer)
