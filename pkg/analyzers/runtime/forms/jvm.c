/* The JVM, and the build tools that run on it. */
#include "analyzers/runtime/forms/table.h"

/* clang-format off */
static const struct family jvm = {"JVM ran out of memory", KIND_OOM,
    "Add -XX:+HeapDumpOnOutOfMemoryError to see what fills the memory, or raise the limit that "
    "the error names.",
    STACK_JAVA, LINES_FAR};

#define JAVA_ERROR "java\\.lang\\.OutOfMemoryError"
#define JAVA_REASON "(?<reason>Java heap space|Metaspace|Compressed class space|PermGen space|" \
    "GC overhead limit exceeded|Direct buffer memory|unable to create native thread|" \
    "Required array size too large|Requested array size exceeds VM limit)"
#define BUILD_TOOL_END "(?: -> \\[Help \\d+\\]|\\.)?\\s*$"

static const struct form forms[] = {
    {&jvm, "OutOfMemoryError",
     "(?:Terminating|Aborting) due to " JAVA_ERROR "(?:: " JAVA_REASON STOP ")?", LEAD_ANY, FORM_FATAL,
     "Terminating due to java.lang.OutOfMemoryError: Java heap space"},
    {&jvm, "OutOfMemoryError",
     "^  \\w\\S*\\([\\w.$]+\\): " JAVA_ERROR "(?:: " JAVA_REASON STOP ")?", LEAD_ANY, FORM_SUMMARY,
     "  testFill(acme.RowsTest): java.lang.OutOfMemoryError: Java heap space"},
    {&jvm, "of direct buffer memory",
     JAVA_ERROR ": Cannot reserve " SIZE " bytes of direct buffer memory", LEAD_LABEL, FORM_FAILURE,
     "java.lang.OutOfMemoryError: Cannot reserve 64 bytes of direct buffer memory", "Direct buffer memory"},
    {&jvm, "create new native", JAVA_ERROR ": unable to create new native thread", LEAD_LABEL, FORM_FAILURE,
     "java.lang.OutOfMemoryError: unable to create new native thread", "unable to create native thread"},
    {&jvm, "OutOfMemoryError",
     JAVA_ERROR "(?:: (?:" JAVA_REASON STOP "|(?:Unable|Failed) to allocate (?:a )?" SIZE "|(?=\\S))"
     "| at \\S+:\\d+\\s*$| thrown from| \\(no error message\\))", LEAD_LABEL, FORM_FAILURE,
     "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space"},
    {&jvm, "OutOfMemoryError",
     "(?:^|^    |Error\">|Caused by: |in thread \"[^\"]*\" |(?:Exception|ERROR|FATAL|AndroidRuntime)\\]?:? )\\K" JAVA_ERROR ":?\\s*$",
     LEAD_ANY, FORM_FAILURE, "Caused by: java.lang.OutOfMemoryError"},
    {&jvm, "MemoryError: ", NAME "(?:org|io|com|net|kotlin)\\.[\\w.$]*OutOf\\w*MemoryError: ", LEAD_LABEL, FORM_FAILURE,
     "io.netty.util.internal.OutOfDirectMemoryError: failed to allocate 64 byte(s)"},
    {&jvm, "OutOfMemory",
     "(?:" JAVA_ERROR "|fatal error: OutOfMemory encountered): " JAVA_REASON "(?:\\]|" BUILD_TOOL_END ")", LEAD_ANY, FORM_ECHO,
     "Handler failed; nested exception is java.lang.OutOfMemoryError: Java heap space"},
    {&jvm, "OutOfMemoryError", "^OutOfMemoryError: " JAVA_REASON STOP, LEAD_ANY, FORM_FATAL,
     "OutOfMemoryError: Metaspace"},
    /* Surefire's summary. A console may garble its "»", and releases before 2.20 print no level. */
    {&jvm, " OutOfMemory",
     "^(?:\\[ERROR\\] +\\S.*?| *(?:\\[\\w+\\] +)?(?:Run \\d+: )?[\\w$]+[.>]\\S+ [\\x80-\\xFF?]{1,4}(?= ))"
     " OutOfMemory(?: " JAVA_REASON "| [\\w.]|\\.{0,3}$)", LEAD_ANY, FORM_SUMMARY,
     "[ERROR]   CacheTest.fills:12 » OutOfMemory Java heap space"},
    {&jvm, "Java heap space", JAVA_REASON "(?:: failed reallocation.*)?" BUILD_TOOL_END, LEAD_LABEL, FORM_ECHO,
     "[ERROR] Java heap space -> [Help 1]"},
    {&jvm, "GC overhead limit", JAVA_REASON BUILD_TOOL_END, LEAD_LABEL, FORM_ECHO,
     "> GC overhead limit exceeded"},
    {&jvm, "Metaspace", "^(?: *> |\\[ERROR\\] (?:.*: )?)?" JAVA_REASON BUILD_TOOL_END, LEAD_ANY, FORM_ECHO,
     "> Metaspace"},
    {&jvm, "PermGen space", JAVA_REASON BUILD_TOOL_END, LEAD_LABEL, FORM_ECHO, "[ERROR] PermGen space"},
    {&jvm, "size exceeds VM limit", JAVA_REASON BUILD_TOOL_END, LEAD_LABEL, FORM_ECHO,
     "[ERROR] Requested array size exceeds VM limit -> [Help 1]"},
    {&jvm, "of direct buffer memory", "^(?: *> |\\[ERROR\\] (?:.*: )?)Cannot reserve " SIZE " bytes of direct buffer memory",
     LEAD_ANY, FORM_ECHO, "> Cannot reserve 64 bytes of direct buffer memory", "Direct buffer memory"},
    {&jvm, "Compressed class space", "^(?: *> |\\[ERROR\\] (?:.*: )?)" JAVA_REASON BUILD_TOOL_END, LEAD_ANY, FORM_ECHO,
     "> Compressed class space"},
    {&jvm, "to run compilation", "Not enough memory to run compilation\\. Try", LEAD_LABEL, FORM_ECHO,
     "> Not enough memory to run compilation. Try to increase it via 'gradle.properties':"},
    {&jvm, "JVMDUMP039I", "JVMDUMP039I Processing dump event \"systhrow\", detail \"java/lang/OutOfMemoryError", LEAD_ANY,
     FORM_ECHO, "JVMDUMP039I Processing dump event \"systhrow\", detail \"java/lang/OutOfMemoryError\""},
    {&jvm, "JVMJ9VM015W", "JVMJ9VM015W .*?Failed to instantiate heap", LEAD_ANY, FORM_FATAL,
     "JVMJ9VM015W Initialization error for library j9gc29(2): Failed to instantiate heap; 4G requested", "start-up"},
    {&jvm, "create native thread", JAVA_REASON ": possibly out of memory", LEAD_LABEL, FORM_ECHO,
     "> unable to create native thread: possibly out of memory or process/resource limits reached"},
    {&jvm, "daemon has been stopped",
     "Gradle build daemon has been stopped: .*?(?:thrashing|out of JVM)", LEAD_LABEL, FORM_ECHO,
     "Gradle build daemon has been stopped: since the JVM garbage collector is thrashing"},
    {&jvm, "# There is insufficient",
     "# There is insufficient memory for the Java Runtime Environment", LEAD_ANY, FORM_FATAL,
     "# There is insufficient memory for the Java Runtime Environment to continue.", "native memory"},
    {&jvm, "# Native memory alloc",
     "# Native memory allocation \\(\\w+\\) failed to \\w+ " SIZE " bytes", LEAD_ANY, FORM_ECHO,
     "# Native memory allocation (mmap) failed to map 65536 bytes", "native memory"},
    {&jvm, "reserve enough space",
     "Could not reserve enough space (?:for " SIZE "|(?:for|in) (?:object heap|heap offset|[Cc]ode|(?:the )?card marking))",
     LEAD_LABEL, FORM_FATAL, "Could not reserve enough space for 4194304KB object heap", "start-up"},
    {&jvm, "enough address space", "Failed to reserve enough address space for Java heap", LEAD_LABEL, FORM_FATAL,
     "[error][gc] Failed to reserve enough address space for Java heap", "start-up"},
    {&jvm, "space must have been", "guarantee\\(rs\\.is_reserved\\(\\)\\) failed: Given reserved space", LEAD_ANY, FORM_FATAL,
     "#  guarantee(rs.is_reserved()) failed: Given reserved space must have been reserved already.", "start-up"},
    {&jvm, "Could not allocate ",
     "Could not allocate (?:metaspace|compressed class space): " SIZE, LEAD_LABEL, FORM_FATAL,
     "Could not allocate compressed class space: 1073741824 bytes", "start-up"},
    {&jvm, "GC triggered before", "GC triggered before VM initialization completed", LEAD_LABEL, FORM_FATAL,
     "GC triggered before VM initialization completed. Try increasing NewSize, current value 1331K.", "start-up"},
    {&jvm, "Too small maximum", "Too small maximum heap" END, LEAD_LABEL, FORM_FATAL, "Too small maximum heap", "start-up"},
    {&jvm, " for the requested ",
     "Unable to allocate \\d+KB .{0,60}? for the requested \\d+KB heap", LEAD_LABEL, FORM_FATAL,
     "Unable to allocate 512KB bitmaps for parallel garbage collection for the requested 16384KB heap.", "start-up"},
};
/* clang-format on */

const struct form_table jvm_forms = {forms, COUNT_OF(forms)};
