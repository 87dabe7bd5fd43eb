# papermill, with runs/NAME.out.ipynb as the output path when none is given.
# Source this file; .venv/bin/activate and Binder's terminal do.

papermill() {
    local word skip=0 paths=0 notebook=
    for word in "$@"; do
        if [ "$skip" -gt 0 ]; then
            skip=$((skip - 1))
            continue
        fi
        case "$word" in
            -h | --help | --help-notebook | --version) paths=2 ;;
            -p | -r | --parameters | --parameters_raw) skip=2 ;;
            -[pr]?* | --parameters=* | --parameters_raw=*) skip=1 ;;
            -[fybkl] | --parameters_file | --parameters_yaml | --parameters_base64 | --engine | \
                --autosave-cell-every | --kernel | --language | --cwd | --stdout-file | \
                --stderr-file | --log-level | --start[-_]timeout | --execution-timeout) skip=1 ;;
            -?*) ;;
            *) paths=$((paths + 1)) notebook=$word ;;
        esac
    done
    # Behind a pipe, papermill takes a lone path as its output. That stands, unless the path
    # is a notebook that papermill never wrote, which it would destroy.
    if [ -p /dev/stdin ] && { [ ! -f "$notebook" ] || grep -q '"papermill": {' -- "$notebook"; }; then
        paths=2
    fi
    if [ "$paths" -ne 1 ] || [ "$skip" -ne 0 ] || [ "$notebook" = - ]; then
        command papermill "$@"
        return
    fi
    notebook=${notebook##*/}
    mkdir -p runs && command papermill "$@" "runs/${notebook%.ipynb}.out.ipynb"
}
