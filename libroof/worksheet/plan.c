#include "worksheet/plan.h"

#include "base/names.h"

enum { USUAL_QUESTIONS = 12, MOST_OF_A_KIND = 25, TRIAL_DRAWS = 400 };

/* FNV-1a */
static uint64_t hash(rf_str text) {
    uint64_t digest = 0xCBF29CE484222325U;
    for (size_t i = 0; i < text.length; i++)
        digest = (digest ^ (unsigned char)text.data[i]) * 0x100000001B3U;
    return digest;
}

static rf_fingerprint fingerprint_of(const rf_question *q) {
    rf_short_text number = {""};
    if (!q->choice_count)
        number = rf_show_as_asked(&q->scheme, q->scheme.answer.number);
    const char *answer = q->choice_count ? q->choices[q->right_choice] : number.text;
    return (rf_fingerprint){
        hash(rf_str_of(q->text)),
        hash(rf_str_of(q->command ? q->command : q->text)),
        hash(rf_str_of(q->variety ? q->variety : answer)),
        q->choice_count == 2,
    };
}

roof_status rf_try_question(const rf_kind *kind, const rf_course *course, uint64_t seed,
                            const rf_fingerprint *taken, size_t count, rf_fingerprint *print) {
    rf_arena arena = {0};
    rf_question q;
    bool fresh = rf_question_draw(&q, kind, course, seed, &arena, NULL);
    if (fresh)
        *print = fingerprint_of(&q);
    for (size_t i = 0; fresh && i < count; i++)
        fresh = taken[i].text != print->text && taken[i].command != print->command;
    roof_status status = arena.failed ? ROOF_ERROR_MEMORY : fresh ? ROOF_OK : ROOF_UNMET;
    rf_arena_free(&arena);
    return status;
}

/* How many different questions a kind has depends on the device, so it is found by trial, and only
 * as far as the plan needs. */
typedef struct stock {
    rf_fingerprint found[2 * MOST_OF_A_KIND];
    size_t found_count, draws, used;
} stock;

typedef struct planner {
    const rf_course *course;
    rf_dice *dice;
    rf_arena arena;
    stock (*stocks)[RF_MOST_KINDS];
    size_t count, without_command, wanted;
    size_t shuffled; /* how many of the topics; the usual ones, unless a later one is chosen */
    bool named;      /* the topics were, so each has a question even if it has no command */
} planner;

/* A sheet takes at most half of a kind's questions, which leaves others for the next variant. */
static bool has_more(planner *p, size_t topic, size_t index) {
    const rf_kind *kind = &rf_topics[topic]->kinds[index];
    stock *s = &p->stocks[topic][index];
    size_t needed = 2 * (s->used + 1);
    if (!kind->name || s->used == MOST_OF_A_KIND || !rf_can_give(&p->course->device, kind->needs))
        return false;
    while (s->found_count < needed && s->draws < TRIAL_DRAWS) {
        roof_status status = rf_try_question(kind, p->course, rf_seed_branch(0, s->draws++),
                                             s->found, s->found_count, &s->found[s->found_count]);
        s->found_count += status == ROOF_OK;
        p->arena.failed |= status == ROOF_ERROR_MEMORY;
    }
    return s->found_count >= needed;
}

/* Takes one of the topic's least used kinds. */
static bool take_from(planner *p, size_t topic, bool needs_command) {
    const rf_kind *kinds = rf_topics[topic]->kinds;
    stock *stocks = p->stocks[topic];
    size_t order[RF_MOST_KINDS], best = RF_NOT_FOUND;
    rf_shuffle(p->dice, order, RF_MOST_KINDS);
    for (size_t i = 0; i < RF_MOST_KINDS; i++) {
        size_t kind = order[i];
        if ((best == RF_NOT_FOUND || stocks[kind].used < stocks[best].used) &&
            (kinds[kind].answer_key || !needs_command) && has_more(p, topic, kind))
            best = kind;
    }
    if (best == RF_NOT_FOUND)
        return false;
    stocks[best].used++;
    p->count++;
    p->without_command += !kinds[best].answer_key;
    return true;
}

static bool has_commands(const rf_topic *topic) {
    for (size_t i = 0; i < RF_MOST_KINDS; i++)
        if (topic->kinds[i].answer_key)
            return true;
    return false;
}

/* One question from each topic in turn. At most a third lack a command, unless `relaxed`; topics
 * that have no commands go first, so that the others do not use up that third. */
static bool deal_round(planner *p, const bool chosen[RF_TOPIC_COUNT], bool relaxed) {
    size_t order[RF_TOPIC_COUNT], hand[RF_TOPIC_COUNT], held = 0, before = p->count;
    rf_shuffle(p->dice, order, p->shuffled);
    for (size_t i = 0; i < p->shuffled; i++)
        if (chosen[order[i]])
            hand[held++] = order[i];
    size_t dealt = p->wanted - before < held ? p->wanted - before : held;
    for (size_t step = 0; step < 2 * held && p->count < p->wanted; step++) {
        size_t i = step % held;
        bool goes_first = i < dealt && !has_commands(rf_topics[hand[i]]);
        bool exempt = relaxed || (p->named && goes_first && before == 0);
        if (goes_first == (step < held))
            take_from(p, hand[i], !exempt && 3 * (p->without_command + 1) > p->wanted);
    }
    return p->count > before;
}

static roof_status choose_topics(planner *p, const char *list, bool chosen[RF_TOPIC_COUNT],
                                 rf_plan *plan, roof_error *error) {
    if (list)
        RF_TRY(rf_topics_parse(list, chosen, error));
    for (size_t topic = 0; topic < RF_TOPIC_COUNT; topic++) {
        if (list ? !chosen[topic] : topic >= RF_USUAL_TOPICS)
            continue;
        p->shuffled = topic < RF_USUAL_TOPICS ? RF_USUAL_TOPICS : RF_TOPIC_COUNT;
        chosen[topic] = false;
        for (size_t kind = 0; kind < RF_MOST_KINDS && !chosen[topic]; kind++)
            chosen[topic] = has_more(p, topic, kind);
        plan->left_out[topic] = !chosen[topic];
        if (list && !chosen[topic] && !rf_name_matches(rf_str_of(list), rf_str_of("all")))
            return rf_fail(error, "%s lacks the figures for the topic '%s'; choose another device",
                           p->course->device.name, rf_topics[topic]->name);
    }
    return ROOF_OK;
}

static roof_status deal(planner *p, const roof_worksheet_settings *settings, rf_plan *plan,
                        roof_error *error) {
    bool chosen[RF_TOPIC_COUNT] = {false};
    p->named = settings->topics != NULL;
    RF_TRY(choose_topics(p, settings->topics, chosen, plan, error));
    bool mostly_reading = p->shuffled > RF_USUAL_TOPICS; /* few later kinds have a command */
    while (p->count < p->wanted &&
           (deal_round(p, chosen, mostly_reading) || deal_round(p, chosen, true)))
        continue;
    if (p->count < p->wanted && settings->questions > 0)
        return rf_fail(error,
                       "a sheet on these topics holds at most %zu different questions; ask for "
                       "fewer, or add a topic",
                       p->count);
    for (size_t topic = 0; topic < RF_TOPIC_COUNT; topic++)
        for (size_t kind = 0; kind < RF_MOST_KINDS; kind++)
            for (size_t i = 0; i < p->stocks[topic][kind].used; i++)
                plan->slots[plan->count++] =
                    (rf_plan_slot){rf_topics[topic], &rf_topics[topic]->kinds[kind]};
    return ROOF_OK;
}

roof_status rf_plan_make(const rf_course *course, const roof_worksheet_settings *settings,
                         rf_plan *plan, roof_error *error) {
    planner p = {course,
                 .wanted = settings->questions > 0 ? (size_t)settings->questions : USUAL_QUESTIONS};
    p.dice = rf_dice_new(&p.arena, rf_seed_branch(settings->seed, 0));
    p.stocks = rf_arena_alloc(&p.arena, RF_TOPIC_COUNT, sizeof *p.stocks);
    *plan = (rf_plan){.count = 0};
    roof_status status = p.dice && p.stocks ? deal(&p, settings, plan, error) : ROOF_OK;
    if (p.arena.failed)
        status = rf_fail_memory(error);
    rf_arena_free(&p.arena);
    return status;
}
