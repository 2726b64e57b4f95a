/* The constants here are fitted to the NCCL all-reduces that NVIDIA's aiconfigurator publishes for
 * 2 and 8 A100, H100, B200 and L40S GPUs. */
#include "roofline/operator_links.h"

static const double START_LATENCY = 7e-6, HOP_LATENCY = 1e-6;

/* NCCL has a protocol that sends a flag with each word, and one that synchronises on whole buffers
 * and so starts later. PCIe is slow enough for the first to reach the second's share. */
static const double FLAGGED_SHARE = 0.3, BULK_SHARE = 0.7, BULK_LATENCY = 30e-6;

/* Not fitted: the usual hop through two InfiniBand adapters and a switch. */
static const double NETWORK_HOP_LATENCY = 5e-6;

enum { GPUS_IN_A_MACHINE = 8 };

rf_exchange rf_exchange_route(const roof_device *device, double gpus) {
    rf_exchange exchange = {RF_ROUTE_PCIE, device->link, gpus, device->link_bandwidth};
    double joined = device->gpu_link_bandwidth > 0 ? device->gpu_link_gpus : 0;
    if (device->gpu_link_bandwidth > 0 && !(gpus > joined)) {
        exchange =
            (rf_exchange){RF_ROUTE_GPU_LINK, device->gpu_link, gpus, device->gpu_link_bandwidth};
        /* A mesh has a link to each other GPU, and those to GPUs that take no part lie idle. */
        if (strstr(device->gpu_link, "Infinity") && joined > 1)
            exchange.bandwidth *= (gpus - 1) / (joined - 1);
    } else if (gpus > GPUS_IN_A_MACHINE) {
        /* Parallel rings leave a machine through each GPU's own adapter. */
        exchange.route = RF_ROUTE_NETWORK;
        exchange.link = "the network";
        if (joined > 2 && device->link_bandwidth > 0)
            exchange.bandwidth = fmin(device->gpu_link_bandwidth, joined * device->link_bandwidth);
    }
    return exchange;
}

roof_status rf_exchange_compute(const roof_device *device, const rf_scope *scope,
                                rf_exchange *exchange, roof_error *error) {
    double gpus = rf_scope_value(scope, "gpus", 2), hops = rf_scope_value(scope, "hops", 1);
    *exchange = rf_exchange_route(device, gpus);
    if (!(exchange->bandwidth > 0))
        return rf_fail(error,
                       "%s has no known link to other GPUs; give gpu_link_bandwidth or link in a "
                       "device file",
                       device->name);
    exchange->sent = rf_scope_value(scope, "sent", 0);
    exchange->least_sent = rf_scope_value(scope, "least_sent", exchange->sent);
    exchange->min_time = exchange->least_sent / exchange->bandwidth;

    /* Across machines, trees take over from rings. */
    exchange->latency = START_LATENCY + HOP_LATENCY * fmin(hops, 2 * (GPUS_IN_A_MACHINE - 1));
    if (exchange->route == RF_ROUTE_NETWORK)
        exchange->latency += NETWORK_HOP_LATENCY * 2 * ceil(log2(gpus / GPUS_IN_A_MACHINE));
    double flagged = FLAGGED_SHARE * exchange->bandwidth;
    exchange->achievable = BULK_SHARE * exchange->bandwidth;
    if (exchange->bandwidth == device->link_bandwidth) /* pairs of GPUs share the host's bridges */
        exchange->achievable /= fmin(gpus, GPUS_IN_A_MACHINE) / 2;
    else if (exchange->sent / flagged < BULK_LATENCY + exchange->sent / exchange->achievable)
        exchange->achievable = flagged;
    else
        exchange->latency += BULK_LATENCY;
    exchange->likely_time = exchange->latency + exchange->sent / exchange->achievable;
    return ROOF_OK;
}

void rf_exchange_warn(roof_report *report, const roof_device *device, const rf_exchange *exchange) {
    if (!(exchange->bandwidth > 0))
        rf_warn(report,
                "%s has no known link to other GPUs, so the time of communication is not known.",
                device->name);
    else if (exchange->route == RF_ROUTE_NETWORK)
        rf_warn(report,
                "That many %s GPUs take several machines. The network is assumed to give each GPU "
                "an adapter as fast as its host link.",
                device->name);
    else if (exchange->route == RF_ROUTE_PCIE && exchange->gpus > 1)
        rf_warn(report,
                "These %s GPUs communicate through PCIe, where the speed depends on the machine "
                "and can be several times lower than assumed.",
                device->name);
}

void rf_exchange_fields(roof_value *result, const rf_place *place, const rf_exchange *exchange,
                        rf_view view) {
    const roof_roofline_result *r = &place->roofline;
    double time = place->kernel.time;
    rf_text(result, "device", view == RF_VIEW_ROW ? "Device" : NULL, place->device->name);
    rf_vocabulary(rf_text(result, "precision", NULL, rf_precision_names[place->precision]),
                  rf_precision_names);
    rf_text(result, "link", "Link", exchange->link);
    rf_number(result, "link_bandwidth", "Peak, one way", ROOF_UNIT_BYTES_PER_SECOND,
              exchange->bandwidth);
    rf_number(result, "flops", NULL, ROOF_UNIT_FLOPS, place->kernel.flops);
    rf_number(result, "bytes", NULL, ROOF_UNIT_BYTES, place->kernel.bytes);
    rf_number(result, "sent_bytes", "Sent by each GPU", ROOF_UNIT_BYTES, exchange->sent);
    static const char *const bounds[] = {"link", NULL};
    rf_vocabulary(rf_text(result, "bound", NULL, bounds[0]), bounds);
    roof_value *floor = rf_number(result, "min_time", "Least time", ROOF_UNIT_SECONDS, r->min_time);
    rf_assumed(rf_number(result, "likely_time", "Likely time", ROOF_UNIT_SECONDS, r->likely_time),
               "the links were not measured on this machine");
    bool impossible = time < r->min_time;
    rf_timed(result, "time", "Measured", ROOF_UNIT_SECONDS, time, impossible);
    rf_timed(result, "bus_bandwidth", "Bus bandwidth", ROOF_UNIT_BYTES_PER_SECOND,
             exchange->sent / time, impossible);
    roof_value *share = rf_timed(result, "roof_share", "Share of the roof", ROOF_UNIT_SHARE,
                                 r->min_time / time, impossible);
    if (exchange->route == RF_ROUTE_NETWORK) {
        rf_assumed(floor, "the network is as fast as the host link");
        rf_assumed(share, "the network is as fast as the host link");
    }
}

void rf_exchange_steps(roof_value *section, const rf_exchange *exchange) {
    rf_step(section, "floor = least bytes sent / peak of the link = %s / %s = %s",
            RF_SHOW(exchange->least_sent, BYTES), RF_SHOW(exchange->bandwidth, BYTES_PER_SECOND),
            RF_SHOW(exchange->min_time, SECONDS));
    rf_step(section, "likely time = latency + sent / achievable bandwidth = %s + %s / %s = %s",
            RF_SHOW(exchange->latency, SECONDS), RF_SHOW(exchange->sent, BYTES),
            RF_SHOW(exchange->achievable, BYTES_PER_SECOND),
            RF_SHOW(exchange->likely_time, SECONDS));
}

void rf_exchange_answer(roof_value *section, const char *lead, const rf_place *place,
                        const rf_exchange *exchange, const char *advice) {
    const roof_roofline_result *r = &place->roofline;
    bool by_latency = 2 * exchange->latency > exchange->likely_time;
    const char *measured = "";
    if (place->kernel.time < r->min_time)
        measured = "\nThe measured time is under the floor: check its unit and the link.";
    else if (!isnan(place->kernel.time))
        measured = rf_phrase(section, "\nThe measured %s is %s the likely time.",
                             RF_SHOW(place->kernel.time, SECONDS),
                             RF_SHOW(place->kernel.time / r->likely_time, FACTOR));
    rf_headline(section,
                "%s is limited by the %s of %s. The likely time is %s, and the floor %s.%s", lead,
                by_latency ? "latency" : "bandwidth", exchange->link,
                RF_SHOW(r->likely_time, SECONDS), RF_SHOW(r->min_time, SECONDS), measured);
    rf_advice(section, "%s",
              by_latency ? "Send fewer, larger messages: gather small arrays into one." : advice);
    rf_note(section, "The likely time is NCCL's, from a fit to the all-reduces that NVIDIA's "
                     "aiconfigurator publishes for A100, H100, B200 and L40S machines.");
}
