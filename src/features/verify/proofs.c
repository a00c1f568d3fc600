#include "features/verify/proofs.h"

#include "base/file.h"
#include "base/list.h"
#include "base/mask.h"
#include "browser/picture.h"
#include "features/verify/markup.h"

#define PICTURES_OF_ONE_PART 6
#define MOST_REPLAYS 8

cJSON *wt_proofs_find(const cJSON *proofs, const WtGoal *goal)
{
    WT_JSON_EACH(proof, proofs)
        if (wt_json_is(proof, "file", goal->change->path) &&
            wt_json_int(proof, "first") == goal->first)
            return proof;
    return NULL;
}

static void show(cJSON *proof, const WtGoal *goal, WtWalk *walk, const char *folder, int number)
{
    g_autoptr(cJSON) rule =
        goal->is_style ? wt_markup_read_rule(goal->change->new, goal->first) : NULL;
    g_autoptr(cJSON) shown =
        wt_walk_ask(walk, "showChange",
                    wt_json_new("[{texts:%J,selectors?:%j,name?:%s,path:%s},%J]",
                                wt_goal_list_texts(goal), wt_json_get(rule, "selectors"),
                                goal->name, goal->change->path, wt_walk_list_listeners(walk)));
    WtDeadline deadline = wt_run_get_wrap_up_deadline(walk->run);
    g_autoptr(GBytes) picture =
        shown ? wt_page_snapshot(wt_run_get_page(walk->run), &deadline, NULL) : NULL;
    g_autofree char *name = g_strdup_printf("change-%d.jpg", number);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    bool written = picture && wt_file_write(path, g_bytes_get_data(picture, NULL),
                                            (gssize)g_bytes_get_size(picture), NULL);
    wt_json_set(proof, "{text?:%j,box?:%j,screenshot?:%s}", wt_json_get(shown, "text"),
                wt_json_get(shown, "box"), written ? name : NULL);
}

void wt_proofs_update(cJSON *proofs, const WtGoals *goals, WtWalk *walk, const cJSON *way,
                      const char *folder)
{
    int pictures = 0;
    WT_EACH(const WtGoal, goal, wt_goals_list(goals)) {
        cJSON *proof = wt_proofs_find(proofs, goal);
        if (!wt_goal_is_reached(goal) || (proof && wt_json_int(proof, "state") >= (int)goal->state))
            continue;
        int number = proof ? wt_json_int(proof, "number") : cJSON_GetArraySize(proofs) + 1;
        cJSON_Delete(cJSON_DetachItemViaPointer(proofs, proof));
        proof = wt_json_push(proofs, "{file:%s,first:%d,state:%d,number:%d}", goal->change->path,
                             goal->first, (int)goal->state, number);
        if (!walk)
            continue;
        wt_json_set(proof, "{way:%j,shorter:%j,stopped?:%s,unsent?:%s}", walk->trail, way,
                    walk->stopped, walk->first_stopped);
        /* Showing a change may scroll the page, which is input too. */
        if (pictures++ < PICTURES_OF_ONE_PART && wt_walk_arm(walk, NULL))
            show(proof, goal, walk, folder, number);
    }
}

static int count_steps(const cJSON *proof, const char *key)
{
    return cJSON_GetArraySize(wt_json_get(wt_json_get(proof, key), "steps"));
}

bool wt_proofs_shorten(cJSON *proofs, const WtGoals *goals, const WtWalker *walker,
                       const WtDeadline *budget, GError **error)
{
    int left = MOST_REPLAYS;
    WT_JSON_EACH(proof, proofs) {
        if (!wt_json_get(proof, "shorter") ||
            count_steps(proof, "shorter") >= count_steps(proof, "way") || left-- <= 0 ||
            wt_deadline_passed(budget))
            continue;
        g_autoptr(cJSON) way = cJSON_Duplicate(wt_json_get(proof, "shorter"), true);
        g_autoptr(WtWalk) walk = wt_walk_replay(walker, way, NULL, error);
        if (!walk)
            return false;
        g_autoptr(WtGoals) reached = wt_walk_measure(walk, goals);
        WT_JSON_EACH(other, proofs) {
            if (!cJSON_Compare(wt_json_get(other, "shorter"), way, true))
                continue;
            const WtGoal *goal =
                wt_goals_find(reached, wt_json_text(other, "file"), wt_json_int(other, "first"));
            if (goal && (int)goal->state >= wt_json_int(other, "state")) {
                cJSON_DeleteItemFromObject(other, "unsent");
                wt_json_set(other, "{way:%j,unsent?:%s}", way, walk->first_stopped);
            }
            cJSON_DeleteItemFromObject(other, "shorter");
        }
    }
    return true;
}

bool wt_proofs_save_journey(const cJSON *proofs, const WtWalker *walker, WtDraft *draft,
                            GError **error)
{
    const cJSON *best = NULL;
    /* A journey's writes are not stopped, so it would do what nobody has seen or allowed. */
    WT_JSON_EACH(proof, proofs)
        if (wt_json_get(proof, "way") && !wt_json_get(proof, "unsent") &&
            (!best || count_steps(proof, "way") > count_steps(best, "way")))
            best = proof;
    if (!best) {
        wt_draft_add(draft, WT_WARNING, "save-journey",
                     "no journey was saved: the search found no flow, or only one that writes");
        return true;
    }
    const cJSON *way = wt_json_get(best, "way");
    const char *text = wt_json_string(best, "text");
    bool is_plain = text && !strstr(text, "{{") && !strstr(text, "…") && !strchr("\"/", *text) &&
                    !wt_mask_finds(text);
    g_autofree char *expectation = is_plain ? g_strconcat("text=", text, NULL) : NULL;
    g_autoptr(WtWalk) walk = wt_walk_open(walker, way, WT_WALK_JOURNEY, NULL, error);
    if (!walk || !wt_walk_do(walk, wt_json_get(way, "steps"), expectation,
                             wt_json_true(way, "isCommand"), error))
        return false;
    const cJSON *notes = wt_json_get(wt_result_get_json(walk->result), "notes");
    if (wt_result_is_ok(walk->result))
        wt_json_set(wt_draft_get_json(draft), "{notes?:%j}", notes);
    else
        wt_draft_add(draft, WT_WARNING, "save-journey", "no journey was saved: %s",
                     wt_result_get_cause(walk->result)->message);
    return true;
}
