/* Writes the table: the header, what detection reads, the boxes, the models, their entries, and the
 * descriptions. */
#include "compile/metrics.h"
#include "compile/schedule.h"

struct writer {
    const struct pmk_source *source;
    const struct pmk_list *drafts, *cpus;
    struct pmk_output *output;
    struct pmk_table table;
};

static void claim_name(const struct writer *writer, struct pmk_map *owners,
                       const struct pmk_draft *draft, const char *name)
{
    const struct pmk_draft *owner = pmk_map_get(owners, name);
    if (owner)
        pmk_fault(writer->source, draft->head, "the PMU name %s is taken by %s", name, owner->name);
    pmk_map_put(writer->output->arena, owners, name, draft);
}

static void claim_id(const struct writer *writer, struct pmk_map *owners,
                     const struct pmk_draft *draft, const uint32_t *id)
{
    const struct pmk_draft *owner = *id ? pmk_map_find(owners, id, sizeof *id) : NULL;
    if (owner)
        pmk_fault(writer->source, draft->head, "id %u is taken by %s", *id, owner->name);
    pmk_map_store(writer->output->arena, owners, id, sizeof *id, draft);
}

static void count_boxes(struct writer *writer)
{
    for (size_t i = 0; i < writer->drafts->count; i++) {
        struct pmk_draft *draft = writer->drafts->at[i];
        draft->record.first_box = writer->table.box_count;
        writer->table.box_count += draft->record.box_count;
        if (writer->table.box_count > PMK_MAX_BOXES)
            pmk_fault(writer->source, draft->head, "more than %d PMUs", PMK_MAX_BOXES);
    }
}

static void put_name_index(struct writer *writer)
{
    struct pmk_map names = {0}, ids = {.exact = true};
    struct pmk_index index =
        pmk_new_index(writer->output->arena, writer->table.box_count + writer->drafts->count);
    index.tag_mask = pmk_tag_mask(2 * (size_t)writer->table.box_count);
    for (size_t i = 0; i < writer->drafts->count; i++) {
        const struct pmk_draft *draft = writer->drafts->at[i];
        uint32_t first = draft->record.first_box;
        claim_name(writer, &names, draft, draft->name);
        pmk_index_add(index, draft->name, 0, 2 * first + 1);
        for (uint32_t j = 0; j < draft->record.box_count; j++) {
            const struct pmk_draft_box *box = draft->boxes.at[j];
            claim_id(writer, &ids, draft, &box->pfm4_id);
            if (box->name == draft->name)
                continue;
            claim_name(writer, &names, draft, box->name);
            pmk_index_add(index, box->name, 0, 2 * (first + j));
        }
    }
    writer->table.slot_mask = index.mask;
    writer->table.slots = pmk_put_index(writer->output, index);
}

/* Detection reads the record of each model that the CPU has. Side by side, they cost it fewer page
 * faults. */
static void reserve_models(const struct writer *writer)
{
    for (size_t i = 0; i < writer->drafts->count; i++) {
        struct pmk_draft *draft = writer->drafts->at[i];
        draft->offset = pmk_reserve(writer->output, sizeof draft->record);
    }
}

/* A box's names lie beside its model's, whose pages are read anyway. */
static void put_model(const struct writer *writer, struct pmk_draft *draft)
{
    struct pmk_output *output = writer->output;
    struct pmk_box *boxes = pmk_allocate(output->arena, draft->boxes.count * sizeof *boxes);
    for (size_t i = 0; i < draft->boxes.count; i++) {
        const struct pmk_draft_box *box = draft->boxes.at[i];
        boxes[i].name = pmk_put_string(output, box->name);
        boxes[i].kernel = box->kernel[0] ? pmk_put_string(output, box->kernel) : 0;
        boxes[i].pfm4_id = box->pfm4_id;
    }
    pmk_emit_model(draft, output);
    for (size_t i = 0; i < draft->boxes.count; i++) {
        boxes[i].model = draft->offset;
        PMK_WRITE(output, writer->table.boxes, draft->record.first_box + i, boxes[i],
                  pmk_box_shape);
    }
}

static void reserve_cpus(struct writer *writer)
{
    struct pmk_output *output = writer->output;
    struct pmk_map vendors = {.exact = true};
    writer->table.cpu_count = (uint32_t)writer->cpus->count;
    writer->table.cpus = pmk_reserve(output, writer->cpus->count * sizeof(struct pmk_cpu));
    for (size_t i = 0; i < writer->cpus->count; i++) {
        struct pmk_draft_cpu *cpu = writer->cpus->at[i];
        const struct pmk_draft_cpu *same = pmk_map_get(&vendors, cpu->vendor);
        cpu->record.vendor = same ? same->record.vendor : pmk_put_string(output, cpu->vendor);
        pmk_map_put(output->arena, &vendors, cpu->vendor, cpu);
        cpu->record.names = cpu->names ? pmk_put_string(output, cpu->names) : 0;
        cpu->record.models = pmk_reserve(output, (cpu->models.count + 1) * sizeof(uint32_t));
        PMK_WRITE(output, writer->table.cpus, i, cpu->record, pmk_cpu_shape);
    }
}

static void put_cpu_models(const struct writer *writer)
{
    for (size_t i = 0; i < writer->cpus->count; i++) {
        const struct pmk_draft_cpu *cpu = writer->cpus->at[i];
        for (size_t j = 0; j < cpu->models.count; j++) {
            const struct pmk_draft *draft = cpu->models.at[j];
            pmk_write_word(writer->output, cpu->record.models + j * sizeof(uint32_t),
                           draft->offset);
        }
    }
}

void pmk_emit(const struct pmk_source *source, const struct pmk_list *drafts,
              const struct pmk_list *cpus, const struct pmk_list *metrics,
              struct pmk_output *output)
{
    struct writer writer = {source, drafts, cpus, output, {.version = PMK_TABLE_VERSION}};
    pmk_reserve(output, sizeof writer.table);
    count_boxes(&writer);
    reserve_cpus(&writer);
    put_name_index(&writer);
    writer.table.boxes = pmk_reserve(output, writer.table.box_count * sizeof(struct pmk_box));
    reserve_models(&writer);
    for (size_t i = 0; i < drafts->count; i++)
        put_model(&writer, drafts->at[i]);
    put_cpu_models(&writer);
    pmk_emit_entries(drafts, output);
    for (size_t i = 0; i < drafts->count; i++) {
        const struct pmk_draft *draft = drafts->at[i];
        pmk_write_record(output, draft->offset, &draft->record, pmk_model_shape);
    }
    pmk_put_schedules(source, drafts, output);
    pmk_put_prose(output);
    pmk_emit_metrics(metrics, output, &writer.table);
    pmk_reserve(output, 8);
    writer.table.size = (uint32_t)output->size;
    pmk_write_record(output, 0, &writer.table, pmk_table_shape);
}
