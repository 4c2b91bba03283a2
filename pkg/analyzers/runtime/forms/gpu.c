/* CUDA, HIP and their libraries. */
#include "analyzers/runtime/forms/table.h"

/* clang-format off */
static const struct family gpu = {"A GPU ran out of memory", KIND_OOM,
    "Lower the batch size, and see what else holds the device's memory.",
    STACK_PYTHON, LINES_FAR, .spans_writers = true};

static const struct form forms[] = {
    {&gpu, "_ALLOC_FAILED", "\\b(?<reason>(?:CU|HIP)[A-Z]+)_(?:STATUS_)?ALLOC_FAILED\\b(?! *[=;:]|,(?! when))", LEAD_NO_LIST,
     FORM_FAILURE, "RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate(handle)"},
    {&gpu, "DEVICE_ALLOCATION_F", "(?<reason>CUDNN)_STATUS_\\w+_DEVICE_ALLOCATION_FAILED" END, LEAD_NO_LIST, FORM_FAILURE,
     "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"},
    {&gpu, "ErrorMemoryAllocation",
     "(?:code=2\\(|(?i:error|failed)\\b.{0,120}?[:(] ?)(?:cuda|hip)ErrorMemoryAllocation\\b", LEAD_ANY, FORM_FAILURE,
     "CUDA error at fill.cu:41 code=2(cudaErrorMemoryAllocation)"},
    {&gpu, "ErrorMemoryAllocation", "cudaErrorMemoryAllocation(?::? | \\(error 2\\) due to \")out of memory", LEAD_ANY, FORM_FAILURE,
     "CUDARuntimeError: cudaErrorMemoryAllocation: out of memory"},
    {&gpu, "hipErrorOutOfMemory", "hipErrorOutOfMemory(?:" END "|[: ]+out of memory| \\(2\\))", LEAD_NO_LIST, FORM_FAILURE,
     "HIP error: hipErrorOutOfMemory"},
    /* TensorFlow logs "failed to allocate" while it looks for the largest size that fits. */
    {&gpu, "CUDA_ERROR_OUT_OF_M",
     "^(?!.*(?:failed to|could not) alloc).*?(?:[:\\]]|results in) \\KCUDA_ERROR_OUT_OF_MEMORY(?! *[=,;])", LEAD_ANY,
     FORM_FAILURE, "CudaAPIError: [2] Call to cuMemAlloc results in CUDA_ERROR_OUT_OF_MEMORY"},
    {&gpu, "cuMemAllocAsync fail", "cuMemAllocAsync failed to allocate (?<bytes>\\d+)", LEAD_ANY, FORM_ECHO,
     "gpu_async_0 cuMemAllocAsync failed to allocate 4096 bytes"},
    {&gpu, "'out of memory'", "NCCL WARN Cuda failure (?:2 )?'out of memory'", LEAD_ANY, FORM_ECHO,
     "enqueue.cc:43 NCCL WARN Cuda failure 'out of memory'"},
    {&gpu, "out of memory",
     "(?i:(?:cu(?:da|Mem)|\\bhip|\\bgpu)\\w* ?(?:runtime )?(?:error|failure|failed|assert|runtime))(?: in \\w+)?[ \\d():]*[:'(] ?out of memory"
     "|Triton Error \\[\\w+\\]: +out of memory|cudaSuccess \\(2 vs\\. 0\\) +out of memory", LEAD_ANY, FORM_FAILURE, "cudaMalloc failed: out of memory"},
    {&gpu, "Error: out of memory",
     "OutOfMemoryError: [Oo]ut of memory (?:allocating|to allocate) " SIZE, LEAD_ANY, FORM_FAILURE,
     "cupy.cuda.memory.OutOfMemoryError: Out of memory allocating 25,600,000 bytes"},
    {&gpu, " out of memory ",
     "[Oo]ut of memory (?:allocating|to allocate) " SIZE " bytes \\((?:allocated so far:|total) \\d", LEAD_LABEL, FORM_ECHO,
     "Exception in main training loop: Out of memory allocating 4,096 bytes (allocated so far: 8,192 bytes)."},
};
/* clang-format on */

const struct form_table gpu_forms = {forms, COUNT_OF(forms)};
