# bash completion for opkiln

_opkiln() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' at
  local build='--python --arch --cpu -I -D -l -L --fast-math --cxx --device-compiler --json -v'
  build+=' --only -q'
  COMPREPLY=()

  if ((COMP_CWORD == 1)); then
    words='build run nvcc init doctor explain why show warm status stop cache service --help --version'
  elif [[ ${COMP_WORDS[1]} == run ]]; then
    for ((at = 2; at < COMP_CWORD; at++)); do
      [[ ${COMP_WORDS[at]} == -* ]] || return 0
    done
    if [[ $word != -* ]]; then
      mapfile -t COMPREPLY < <(compgen -c -- "$word")
      return 0
    fi
    words='--tf1 --py2 --no-build -q --help --'
  elif [[ ${COMP_WORDS[1]} == init && " ${COMP_WORDS[*]:2:COMP_CWORD-2} " == *' -- '* ]]; then
    [[ $before != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
    return 0
  elif [[ $before == --device-compiler ]]; then
    words='auto nvrtc nvcc'
  elif [[ $before == --arch ]]; then
    words='sm_60 sm_61 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120'
  elif [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
      build) words="$build --lineinfo --debug --warnings -o --no-build --print-commands --help" ;;
      why | show) words="$build --lineinfo --debug --help" ;;
      warm) words="$build --help" ;;
      init) words='--python --json --help --' ;;
      doctor) words='--python --json --help' ;;
      explain) words='--python --arch --json --help' ;;
      *) words='--json --help' ;;
    esac
  elif ((COMP_CWORD == 2)); then
    case ${COMP_WORDS[1]} in
      cache) words='ls stats gc verify clear export import push' ;;
      show) words='views ptx resources compile-commands' ;;
      service) words='install' ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _opkiln opkiln
