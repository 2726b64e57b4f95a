/* What each finding says, unless its rule knows better. */
#include "timeline/findings.h"

const char *const rf_problem_ids[RF_PROBLEM_COUNT + 1] = {
    [RF_TENSOR_CORES_UNUSED] = "tensor-cores-unused",
    [RF_UNALIGNED_GEMM] = "unaligned-gemm",
    [RF_UNFUSED_ATTENTION] = "unfused-attention",
    [RF_UNFUSED_POINTWISE] = "unfused-pointwise",
    [RF_LAYOUT_CONVERSIONS] = "layout-conversions",
    [RF_EXPOSED_COMMUNICATION] = "exposed-communication",
    [RF_PAGEABLE_COPIES] = "pageable-copies",
    [RF_SMALL_COPIES] = "small-copies",
    [RF_NO_OVERLAP] = "no-overlap",
    [RF_PAGE_FAULTS] = "page-faults",
    [RF_ALLOCATION_IN_LOOP] = "allocation-in-loop",
    [RF_EXCESS_SYNC] = "excess-sync",
    [RF_LAUNCH_BOUND] = "launch-bound",
    [RF_HOST_BOUND] = "host-bound",
    [RF_QUEUE_WAITS] = "queue-waits",
    [RF_GPU_BOUND] = "gpu-bound",
    [RF_COPY_BOUND] = "copy-bound",
    [RF_LATE_SETUP] = "late-setup",
};

const rf_problem_words rf_problem_wording[RF_PROBLEM_COUNT] = {
    [RF_TENSOR_CORES_UNUSED] =
        {"FP32 products run without the tensor cores",
         "Allow TF32, which keeps the range of FP32 and 10 bits of its mantissa. Mixed precision, "
         "with torch.autocast(\"cuda\", dtype=torch.bfloat16), can gain still more.\n"
         "  torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True"},
    [RF_UNALIGNED_GEMM] = {"A dimension of a matrix product misses the fast kernels"},
    [RF_UNFUSED_ATTENTION] =
        {"Attention writes its scores out to memory",
         "Call the fused operator, with is_causal=True in place of a causal mask. In Transformers, "
         "load the model with attn_implementation=\"sdpa\". If you call it already, it fell back "
         "to its slow path, and torch.nn.attention.sdpa_kernel tells why.\n"
         "  out = torch.nn.functional.scaled_dot_product_attention(q, k, v)"},
    [RF_UNFUSED_POINTWISE] =
        {"Chains of elementwise kernels pass their results through memory",
         "Compile the model, or the function that holds the chain, so that each chain becomes one "
         "kernel. Built-in operators such as F.rms_norm and F.gelu are fused already.\n"
         "  model = torch.compile(model)"},
    [RF_LAYOUT_CONVERSIONS] =
        {"Tensors are converted between memory layouts",
         "Keep the tensors in NHWC, which the tensor cores' convolutions use, so that cuDNN need "
         "not convert them around each call.",
         "Keep the model and its inputs in the layout that the tensor cores' convolutions use:\n"
         "  model = model.to(memory_format=torch.channels_last)\n"
         "  x = x.to(memory_format=torch.channels_last)"},
    [RF_EXPOSED_COMMUNICATION] =
        {"The GPU waits for communication",
         "Start each collective on its own stream as soon as its data is ready, so that kernels "
         "hide it, or send fewer bytes. If one rank spends less time in collectives than the "
         "others, they are waiting for it.",
         "First give the traces of all ranks, since they may be waiting for a slow one. Then hide "
         "collectives behind kernels (async_op=True, FSDP's prefetching), or send less. In "
         "inference, spread the model over fewer GPUs. With DistributedDataParallel, accumulate "
         "gradients under model.no_sync(), or halve their size:\n"
         "  model.register_comm_hook(None, default_hooks.bf16_compress_hook)"},
    [RF_PAGEABLE_COPIES] =
        {"Copies go through pageable host memory",
         "Pin the host buffers: allocate them once with cudaMallocHost, or register them with "
         "cudaHostRegister. The driver then skips its staging copy, and cudaMemcpyAsync can "
         "overlap with kernels.",
         "Pin the host tensors, with pin_memory=True in the DataLoader or where they are made, and "
         "copy them without waiting:\n"
         "  batch = batch.to(\"cuda\", non_blocking=True)"},
    [RF_SMALL_COPIES] =
        {"Data moves in many separate copies",
         "Pack the pieces into one pinned buffer and copy that, or keep the data on the GPU. Every "
         "copy has a fixed cost of several microseconds, whatever its size.",
         "Make constants on the GPU once, outside the loop (register_buffer), and stack the other "
         "pieces on the host so that one copy moves them:\n"
         "  batch = torch.stack(pieces).pin_memory().to(\"cuda\", non_blocking=True)"},
    [RF_NO_OVERLAP] =
        {"Copies and kernels take turns",
         "Split the work into chunks and deal them out to three or four streams, with "
         "cudaMemcpyAsync on pinned memory. One chunk then comes in while another is computed and "
         "a third goes out.",
         "Copy the next batch on a second stream while this one is computed, and call wait_stream "
         "before you use it:\n"
         "  with torch.cuda.stream(side): upcoming = batch.to(\"cuda\", non_blocking=True)"},
    [RF_PAGE_FAULTS] =
        {"Unified memory moves page by page, on demand",
         "Call cudaMemPrefetchAsync before the kernel, and again before the host reads the result, "
         "or initialise the data on the GPU."},
    [RF_ALLOCATION_IN_LOOP] =
        {"Memory is allocated and freed inside the loop",
         "Allocate once and reuse the buffers, or draw on a memory pool with cudaMallocAsync and "
         "cudaFreeAsync. cudaFree also waits for the GPU, so the host cannot run ahead.",
         "PyTorch's allocator is giving its memory back. Take torch.cuda.empty_cache() out of the "
         "loop. If there is none, memory is nearly full or fragmented, so use a smaller batch or "
         "set:\n"
         "  PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"},
    [RF_EXCESS_SYNC] =
        {"The host waits for the GPU too often",
         "Synchronise only where the host needs a result: work in one stream already runs in "
         "order, and cudaStreamWaitEvent orders two streams. Reading a value back waits too. If "
         "the kernels are short, go on to a CUDA graph.",
         "Each .item(), .cpu(), .tolist(), print or `if` on a tensor waits for the GPU. Keep the "
         "values there and read them once; torch.cuda.set_sync_debug_mode(\"warn\") names the "
         "lines.\n"
         "  total += loss.detach()  # in place of loss.item()"},
    [RF_LAUNCH_BOUND] =
        {"Kernels finish faster than they can be launched",
         "Record the sequence as a CUDA graph and launch that, fuse neighbouring kernels, or give "
         "each launch more work.",
         "Use a larger batch, or replay the step as a CUDA graph. The profiler slows each launch, "
         "so time the step without it too.\n"
         "  model = torch.compile(model, mode=\"reduce-overhead\")"},
    [RF_HOST_BOUND] =
        {"The GPU waits for the host",
         "Prepare the next batch while the GPU works on this one, in another thread if need be, or "
         "move that work to the GPU. NVTX ranges around the host's code give the gaps names.",
         "Find what the host does in those gaps. Then do it less often, in another process or on "
         "the GPU. A range around each part of its code gives the gaps names:\n"
         "  with torch.profiler.record_function(\"logging\"): ...",
         "Prepare the next batch while the GPU works on this one, in another thread if need be, or "
         "move that work to the GPU."},
    [RF_QUEUE_WAITS] =
        {"Submitted work waits before it starts",
         "Look for a cudaStreamWaitEvent on another GPU, a host function in the stream, or another "
         "process that shares this GPU."},
    [RF_GPU_BOUND] =
        {"Kernels keep the GPU busy",
         "The timeline has little more to give. Profile the top kernels with Nsight Compute and "
         "run 'roofcalc diagnose' on its output.",
         "What is left to gain lies inside the operators. Start with those that lose the most time "
         "against a well-tuned one, or use a narrower precision.",
         "What is left to gain lies inside the kernels, so start with the findings of the top "
         "kernels."},
    [RF_COPY_BOUND] = {"Copies take more time than kernels",
                       "Move fewer bytes: keep data on the GPU between steps, or send a narrower "
                       "type. Faster kernels would gain less."},
    [RF_LATE_SETUP] =
        {"One-off set-up falls inside the span",
         "It is paid once, and is no fault of the loop. To see the steady state, cut it off with "
         "--from, or warm up before cudaProfilerStart and record with "
         "--capture-range=cudaProfilerApi.",
         "It is paid once, and is no fault of the loop. To see the steady state, cut it off with "
         "--from, or record later steps:\n"
         "  torch.profiler.profile(schedule=torch.profiler.schedule(wait=5, warmup=2, active=3))",
         "It is paid once, and is no fault of the loop. Run more iterations to see the steady "
         "state."},
};
