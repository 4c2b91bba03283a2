// Runs one build of ./Jenkinsfile, with stand-ins for the steps that it uses. An unknown step is an error.
// The argument is a JSON file: env, params, causes, and jobs, which maps a job's name to its builds,
// the oldest first. Artifacts go to the folder `archive`. The last line printed is the build's result.
import groovy.json.JsonSlurper

def build = new JsonSlurper().parse(new File(args[0]))
def loader = new GroovyClassLoader()
def abortException = loader.parseClass('package hudson; class AbortException extends IOException { AbortException(String text) { super(text) } }')
def abort = { String text -> throw abortException.newInstance(text) }
def env = new HashMap(build.env + build.params)
def result = 'SUCCESS'
def steps = [env: env, any: null, echo: { println it }, error: abort]

['pipeline', 'steps', 'script', 'post', 'always'].each { steps[it] = { body -> body() } }
['agent', 'options', 'parameters', 'junit', 'publishHTML'].each { steps[it] = { ignored -> } }
steps.stage = { name, body -> body() }
steps.stages = { body ->
    try {
        body()
    } catch (IOException failure) {
        println failure.message
        result = 'FAILURE'
    }
}
steps.currentBuild = new Expando(getBuildCauses: { name -> build.causes.findAll { it == name } })
steps.fileExists = { String path -> new File(path).exists() }
steps.archiveArtifacts = { options ->
    assert options.artifacts == 'memgate-report/*'
    new File('memgate-report').listFiles().each { file ->
        new File('archive/memgate-report').mkdirs()
        new File('archive', file.path).bytes = file.bytes
    }
}
steps.sh = { String script ->
    def shell = new ProcessBuilder('sh', '-xec', script).inheritIO()
    shell.environment().putAll(env.collectEntries { name, value -> [name, value.toString()] })
    int status = shell.start().waitFor()
    if (status != 0) abort("script returned exit code ${status}")
}

// As in the plugin's CopyArtifact.java, only the message about a missing file names the filter.
steps.lastSuccessful = { options -> assert options.stable; return { it.result == 'SUCCESS' } }
steps.lastWithArtifacts = { -> return { new File(it.archive).exists() } }
steps.copyArtifacts = { options ->
    assert options.flatten
    String job = options.projectName.toString().replaceFirst('^/project/', '')
    if (!build.jobs.containsKey(job)) abort("There is no job ${job}")
    def selected = build.jobs[job].reverse().find(options.selector)
    if (!selected) abort("${job} has no such build")
    def file = new File(selected.archive, options.filter)
    if (!file.exists()) abort("${job} has no ${options.filter}")
    new File(options.target, file.name).bytes = file.bytes
}

new GroovyShell(loader, new Binding(steps)).evaluate(new File('Jenkinsfile').text, 'Pipeline.groovy')
println result
